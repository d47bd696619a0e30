// Small operations on text. They know only ASCII and leave every other byte alone. Views point into the argument.
#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tyto {

std::string_view trim(std::string_view text);
std::string_view withoutBom(std::string_view text);  // drops a UTF-8 byte order mark
std::string toLower(std::string_view text);
std::string toUpper(std::string_view text);
bool equalsIgnoringCase(std::string_view a, std::string_view b);

std::vector<std::string_view> split(std::string_view text, char separator);  // keeps empty fields
std::vector<std::string_view> splitWords(std::string_view text);             // at runs of white space
std::vector<std::string_view> splitLines(std::string_view text);             // without their LF or CRLF

// All of `text` as a number that fits T: no spaces, plus sign or base prefix.
template <std::integral T>
std::optional<T> parseInteger(std::string_view text, int base = 10) {
  T value{};
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (result.ec != std::errc{} || result.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

// All of `text` as a finite number, such as 1.5 or 2e6.
std::optional<double> parseReal(std::string_view text);

}  // namespace tyto
