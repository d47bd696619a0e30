#include "tasks/result.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tyto {

std::string errorCode(const ErrorCounts& counts) {
  return fmt::format("{:08X}", std::min(counts.jacobi, 15U) << 4 | std::min(counts.roundOff, 63U) << 8 |
                                   std::min(counts.illegalValues, 15U) << 16 | std::min(counts.gerbicz, 15U) << 20 |
                                   std::min(counts.repeatedRoundOff, 63U) << 24);
}

std::vector<std::string> decimalStrings(const std::vector<mpz_class>& numbers) {
  std::vector<std::string> strings;
  strings.reserve(numbers.size());
  for (const mpz_class& number : numbers) strings.push_back(number.get_str());
  return strings;
}

Json withOrigin(Json result, const ResultOrigin& origin) {
  const OperatingSystem& system = origin.system;
  Json& program = result["program"] = {{"name", "tyto"}, {"version", origin.version}};
  for (const auto& [name, port] : {std::pair{"Windows", 4}, {"Linux", 8}, {"Darwin", 10}, {"FreeBSD", 12}}) {
    if (system.name == name) program["port"] = port;
  }
  program["os"] = {{"os", system.name}, {"version", system.version}, {"architecture", system.architecture}};
  result["format"] = "prpll";  // AutoPrimeNet skips any line without the name of a program that it knows.
  for (const auto& [key, text] : {std::pair{"device", origin.device},
                                  {"uid", origin.uid},
                                  {"user", origin.user},
                                  {"computer", origin.computer}}) {
    if (!text.empty()) result[key] = text;
  }
  result["timestamp"] = fmt::format("{:%F %T}", fmt::gmtime(std::time(nullptr)));
  return result;
}

std::string resultLine(const Json& result) { return result.dump(-1, ' ', true, Json::error_handler_t::replace); }

std::string jsonDocument(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace); }

std::string resultLine(Json result, const std::vector<mpz_class>& knownFactors, std::uint32_t words,
                       const ResultOrigin& origin) {
  if (!knownFactors.empty()) result["known-factors"] = decimalStrings(knownFactors);
  if (words != 0) result["fft-length"] = words;
  return resultLine(withOrigin(std::move(result), origin));
}

bool states(const Json& result, const char* name, std::string_view text) {
  return result.contains(name) && result.at(name) == Json(text);
}

bool statesOneOf(const Json& result, const char* name, std::initializer_list<std::string_view> texts) {
  return std::ranges::any_of(texts, [&](std::string_view text) { return states(result, name, text); });
}

std::string memberText(const Json& object, const char* name) {
  if (!object.contains(name)) return {};
  return object.at(name).is_string() ? object.at(name).get<std::string>() : resultLine(object.at(name));
}

double memberNumber(const Json& object, const char* name) {
  return object.contains(name) && object.at(name).is_number() ? object.at(name).get<double>() : 0;
}

bool hasKnownFactors(const Json& result, const std::vector<mpz_class>& knownFactors) {
  return result.value("known-factors", Json::array()) == Json(decimalStrings(knownFactors));
}

}  // namespace tyto
