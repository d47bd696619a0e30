// One line of a GIMPS work file: the union of what PrimeNet, Prime95, gpuOwl and PRPLL write.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tyto {

enum class WorkKind { prp, lucasLehmer, pfactor, pminus1, certificate };

// A task as its line states it. What the line leaves out is empty.
struct Assignment {
  WorkKind kind = WorkKind::prp;
  std::uint32_t exponent = 0;
  bool doubleCheck = false;
  std::string aid = {};  // upper case
  std::optional<double> factoredBits = {}, testsSaved = {};
  std::optional<bool> p1Done = {};
  std::optional<std::uint64_t> b1 = {}, b2 = {}, b2Start = {}, squarings = {};
  std::optional<std::uint32_t> base = {}, residueType = {};
  std::vector<mpz_class> knownFactors = {};

  bool operator==(const Assignment&) const = default;
  bool isTest() const { return kind == WorkKind::prp || kind == WorkKind::lucasLehmer; }
  // True of a P-1 line, and of a test that asks for P-1 first.
  bool wantsP1() const;
  // This test, no longer asking for P-1.
  Assignment afterP1() const;
  // The same computation. AutoPrimeNet rewrites lines, adding an AID and the fields that have defaults.
  bool sameWork(const Assignment& other) const;
  // An order in which only the same work ties: by exponent, then by kind.
  bool workBefore(const Assignment& other) const;
};

enum class LineClass { task, blank, comment, section, foreign, unsupported, invalid };

struct WorkLine {
  LineClass lineClass = LineClass::blank;
  std::string remark = {};  // why the line cannot be run; for a task, any field that has no effect
  Assignment assignment = {};
};

WorkLine parseWorkLine(std::string_view line);
// The line, without an end, in the form that PrimeNet and AutoPrimeNet use.
std::string formatWorkLine(const Assignment& assignment);
std::string_view workKeyword(const Assignment& assignment);

// These throw InputError with the cause.
std::uint32_t parseExponent(std::string_view text);                                       // a prime below 2^32
std::vector<mpz_class> parseKnownFactors(std::string_view list, std::uint32_t exponent);  // and checks them
// Each is above 1, and their product is a proper divisor of 2^exponent - 1.
void checkKnownFactors(std::uint32_t exponent, const std::vector<mpz_class>& factors);

}  // namespace tyto
