// The line of JSON that reports a finished task to PrimeNet.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/work_line.h"
#include "support/system.h"

namespace tyto {

struct PrpFindings {
  struct Proof {
    unsigned power = 0;
    std::string md5;
  };
  bool probablePrime = false;
  std::uint64_t res64 = 0;
  std::string res2048;
  std::optional<Proof> proof = {};
};

struct LucasLehmerFindings {
  bool prime = false;
  std::uint64_t res64 = 0;
  std::uint32_t shift = 0;
};

struct Pm1Findings {
  std::uint64_t b1 = 0;
  std::optional<std::uint64_t> b2;
  std::vector<mpz_class> factors;
};

struct CertificateFindings {
  std::string sha3;
};

struct Findings {
  std::variant<PrpFindings, LucasLehmerFindings, Pm1Findings, CertificateFindings> details;
  std::uint32_t words = 0;  // the transform's length; 0 for none
  unsigned gerbiczErrors = 0, jacobiErrors = 0, roundOffErrors = 0, illegalValues = 0;

  bool positive() const;  // a factor, a prime or a probable prime
};

// Who computed a result. Empty names are left out.
struct ResultOrigin {
  std::string version;
  OperatingSystem system = {};
  std::string user = {}, computer = {}, device = {}, uid = {};
  std::string timestamp = {};  // UTC
};

// Without a line end. Bytes of names that are not UTF-8 become U+FFFD.
std::string formatResult(const Assignment& work, const Findings& findings, const ResultOrigin& origin);

}  // namespace tyto
