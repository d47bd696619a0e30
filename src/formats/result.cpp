#include "formats/result.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tyto {
namespace {

using ResultJson = nlohmann::ordered_json;

ResultJson decimalStrings(const std::vector<mpz_class>& numbers) {
  ResultJson strings = ResultJson::array();
  for (const mpz_class& number : numbers) strings.push_back(number.get_str());
  return strings;
}

// Prime95's saturating counters.
std::string errorCode(const Findings& findings) {
  return fmt::format("{:08X}", std::min(findings.jacobiErrors, 15U) << 4 | std::min(findings.roundOffErrors, 63U) << 8 |
                                   std::min(findings.illegalValues, 15U) << 16 |
                                   std::min(findings.gerbiczErrors, 15U) << 20);
}

ResultJson resultHead(const Assignment& work, const Findings& findings, const PrpFindings& prp) {
  ResultJson json{{"status", prp.probablePrime ? "P" : "C"},
                  {"exponent", work.exponent},
                  {"worktype", "PRP-3"},
                  {"res64", fmt::format("{:016x}", prp.res64)},
                  {"res2048", prp.res2048},
                  {"residue-type", work.residueType.value_or(work.knownFactors.empty() ? 1 : 5)},
                  {"shift-count", 0},
                  {"error-code", errorCode(findings)},
                  {"errors", {{"gerbicz", findings.gerbiczErrors}}}};
  if (prp.proof)
    json["proof"] = {{"version", 2}, {"power", prp.proof->power}, {"hashsize", 64}, {"md5", prp.proof->md5}};
  return json;
}

ResultJson resultHead(const Assignment& work, const Findings& findings, const LucasLehmerFindings& test) {
  return {{"status", test.prime ? "P" : "C"},
          {"exponent", work.exponent},
          {"worktype", "LL"},
          {"res64", fmt::format("{:016x}", test.res64)},
          {"shift-count", test.shift},
          {"error-code", errorCode(findings)},
          {"errors", {{"Roundoff", findings.roundOffErrors}, {"Jacobi", findings.jacobiErrors}}}};
}

ResultJson resultHead(const Assignment& work, const Findings& findings, const Pm1Findings& pm1) {
  ResultJson json{
      {"status", pm1.factors.empty() ? "NF" : "F"}, {"exponent", work.exponent}, {"worktype", "P-1"}, {"b1", pm1.b1}};
  if (pm1.b2) json["b2"] = *pm1.b2;
  if (!pm1.factors.empty()) json["factors"] = decimalStrings(pm1.factors);
  json["errors"] = {{"gerbicz", findings.gerbiczErrors}};
  return json;
}

ResultJson resultHead(const Assignment& work, const Findings& findings, const CertificateFindings& certificate) {
  return {{"worktype", "Cert"},
          {"exponent", work.exponent},
          {"sha3-hash", certificate.sha3},
          {"squarings", work.squarings.value_or(0)},
          {"shift-count", 0},
          {"error-code", errorCode(findings)}};
}

ResultJson programObject(const ResultOrigin& origin) {
  const OperatingSystem& system = origin.system;
  ResultJson program{{"name", "tyto"}, {"version", origin.version}};
  for (const auto& [name, port] : {std::pair{"Windows", 4}, {"Linux", 8}, {"Darwin", 10}, {"FreeBSD", 12}}) {
    if (system.name == name) program["port"] = port;
  }
  program["os"] = {{"os", system.name}, {"version", system.version}, {"architecture", system.architecture}};
  return program;
}

}  // namespace

bool Findings::positive() const {
  if (const auto* prp = std::get_if<PrpFindings>(&details)) return prp->probablePrime;
  if (const auto* test = std::get_if<LucasLehmerFindings>(&details)) return test->prime;
  const auto* pm1 = std::get_if<Pm1Findings>(&details);
  return pm1 && !pm1->factors.empty();
}

std::string formatResult(const Assignment& work, const Findings& findings, const ResultOrigin& origin) {
  ResultJson json =
      std::visit([&](const auto& details) { return resultHead(work, findings, details); }, findings.details);
  if (!work.knownFactors.empty()) json["known-factors"] = decimalStrings(work.knownFactors);
  if (findings.words != 0) json["fft-length"] = findings.words;
  json["program"] = programObject(origin);
  json["format"] = "prpll";  // AutoPrimeNet skips any line without the name of a program that it knows.
  for (const auto& [key, text] : {std::pair{"device", origin.device},
                                  {"uid", origin.uid},
                                  {"user", origin.user},
                                  {"computer", origin.computer},
                                  {"aid", work.aid},
                                  {"timestamp", origin.timestamp}}) {
    if (!text.empty()) json[key] = text;
  }
  return json.dump(-1, ' ', true, ResultJson::error_handler_t::replace);
}

}  // namespace tyto
