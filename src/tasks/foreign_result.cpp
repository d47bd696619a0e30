#include "tasks/foreign_result.h"

#include <algorithm>
#include <climits>
#include <span>

#include "tasks/fields.h"
#include "tasks/record.h"

namespace tyto {
namespace {

using Numbers = std::vector<std::string_view>;

// In a pattern, # stands for a whole number and a space for any number of spaces. Returns those numbers.
std::optional<Numbers> matchAtStart(std::string_view text, std::string_view pattern) {
  Numbers numbers;
  for (const char wanted : pattern) {
    const std::string_view set = wanted == '#' ? "0123456789" : wanted == ' ' ? " \t" : "";
    const std::size_t length =
        set.empty() ? text.starts_with(wanted) : std::min(text.find_first_not_of(set), text.size());
    if (length == 0 && wanted != ' ') return {};
    if (wanted == '#') numbers.push_back(text.substr(0, length));
    text.remove_prefix(length);
  }
  return numbers;
}

std::optional<Numbers> matchAnywhere(std::string_view text, std::string_view pattern) {
  for (; !text.empty(); text.remove_prefix(1)) {
    if (auto numbers = matchAtStart(text, pattern)) return numbers;
  }
  return {};
}

Result resultWithFactors(std::string_view exponent, std::span<const std::string_view> factors) {
  Result result{.status = ResultStatus::factor, .exponent = parseExponent(exponent)};
  for (const std::string_view digits : factors) result.factors.emplace_back(std::string{digits}, 10);
  return result;
}

Result searchedRange(std::string_view exponent, std::string_view fromBits, std::string_view toBits) {
  return {.exponent = parseExponent(exponent),
          .workType = WorkType::trialFactoring,
          .fromBits = parseInteger<unsigned>(fromBits).value_or(UINT_MAX),
          .toBits = parseInteger<unsigned>(toBits).value_or(UINT_MAX),
          .rangeComplete = true};
}

Result resultWithBounds(std::string_view text, std::string_view exponent, WorkType type) {
  const auto bound = [&](std::string_view name) -> std::optional<std::uint64_t> {
    const std::size_t at = text.find(name);
    if (at == std::string_view::npos) return {};
    const std::string_view rest = text.substr(at + name.size());
    return parseCount(rest.substr(0, rest.find_first_of(", \t)")), "a bound");
  };
  if (!bound("b1=")) throw InputError{"it has no B1"};
  return {.status = ResultStatus::noFactor,
          .exponent = parseExponent(exponent),
          .workType = type,
          .b1 = bound("b1="),
          .b2 = bound("b2=")};
}

// Such as `M1433: 20063`, `1433,"20063","53101249"` or `1433,20063,2008-05-01 12:00`. A date ends the factors.
std::optional<Result> parseFactorList(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return c == ',' || c == ';' || c == ':' || c == '"'; }, ' ');
  Numbers words = splitWords(text);
  const auto isDate = [](std::string_view word) { return matchAtStart(word, "#-#-#").has_value(); };
  words.erase(std::ranges::find_if(words, isDate), words.end());
  if (words.size() < 2) return {};
  if (words.front().starts_with('m')) words.front().remove_prefix(1);
  if (!std::ranges::all_of(words, isDecimal)) return {};
  return resultWithFactors(words.front(), std::span{words}.subspan(1));
}

// A line does not always tell which test it was, and a record need not know.
Result compositeResult(std::string_view exponent) {
  return {.status = ResultStatus::composite, .exponent = parseExponent(exponent), .workType = WorkType::prp};
}

// Such as `m1433/20063/53101249 is not prime`.
std::optional<Result> parseCofactorTest(std::string_view text) {
  const auto start = matchAnywhere(text, "m#/#");
  if (!start) return {};
  text.remove_prefix(start->at(1).data() - text.data());
  const Numbers factors = split(cutAt(text, ' '), '/');
  if (!std::ranges::all_of(factors, isDecimal) || !matchAtStart(text, " is not prime")) return {};
  Result result = compositeResult(start->at(0));
  result.knownFactors = resultWithFactors(start->at(0), factors).factors;
  return result;
}

// The sentences of Prime95, AutoPrimeNet, mfaktc, mfakto, CUDALucas and CUDAPm1, in lower case. A user's name may stand
// before them.
std::optional<Result> parseTextResult(std::string_view text) {
  const auto match = [&](std::string_view pattern) { return matchAnywhere(text, pattern); };
  if (const auto n = match("m# has a factor: #")) return resultWithFactors(n->at(0), std::span{*n}.subspan(1));
  if (const auto n = match("m# has factors: #")) {
    const std::string_view list = text.substr(n->at(1).data() - text.data());
    return parseFactorList(fmt::format("{} {}", n->at(0), list.substr(0, list.find_first_not_of("0123456789, "))));
  }
  if (text.find("partially tested") != std::string_view::npos) throw InputError{"its range is not complete"};
  for (const char* pattern :
       {"no factor for m# from 2^# to 2^#", "m# no factor from 2^# to 2^#", "m# no factors from 2^# to 2^#"}) {
    if (const auto n = match(pattern)) return searchedRange(n->at(0), n->at(1), n->at(2));
  }
  for (const char* pattern : {"found # factor for m# from 2^# to 2^#", "found # factors for m# from 2^# to 2^#"}) {
    if (const auto n = match(pattern)) return searchedRange(n->at(1), n->at(2), n->at(3));
  }
  if (const auto n = match("m# no factor to 2^#")) return searchedRange(n->at(0), "0", n->at(1));
  for (const char* pattern : {"m# completed p-1", "m# found no factor (p-1"}) {
    if (const auto n = match(pattern)) return resultWithBounds(text, n->at(0), WorkType::pm1);
  }
  if (const auto n = match("m# completed # ecm curve")) {
    Result result = resultWithBounds(text, n->at(0), WorkType::ecm);
    result.curves = parseCount(n->at(1), "the number of curves");
    return result;
  }
  for (const char* pattern : {"m# is not prime", "m( # )c,"}) {
    if (const auto n = match(pattern)) return compositeResult(n->at(0));
  }
  return parseCofactorTest(text);
}

// A result of another method counts only for its factors.
bool tellsNothing(const Result& result) {
  if (!result.factors.empty() || !result.knownFactors.empty()) return false;
  return result.workType == WorkType::other || result.workType == WorkType::certificate;
}

}  // namespace

std::optional<Result> parseForeignResult(std::string_view line) {
  requireTextLine(line);
  line = trim(line);
  if (line.empty() || line.starts_with('#') || (line.starts_with('[') && line.find(']') == line.size() - 1)) return {};
  std::string text = toLower(line);
  constexpr std::string_view noBreakSpace = "\xC2\xA0";  // as in lines copied from a web page
  for (std::size_t at = 0; (at = text.find(noBreakSpace, at)) != std::string::npos;) {
    text.replace(at, noBreakSpace.size(), 1, ' ');
  }
  std::optional<Result> result = parseResultLine(line);
  if (!result) result = parseFactorList(text);
  if (!result) result = parseTextResult(text);
  if (!result) throw InputError{fmt::format("{} is neither a result nor an exponent with a factor", excerpt(line))};
  if (const std::string fault = faultOf(*result); !fault.empty()) throw InputError{fault};
  if (tellsNothing(*result)) throw InputError{"it has no factor, and no work of a kind that a record holds"};
  return findingsOf(*result);
}

}  // namespace tyto
