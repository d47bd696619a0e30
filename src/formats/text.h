// Small pieces shared by the readers of text that people type: work files, config.txt and tables.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace tyto {

constexpr std::size_t maxLineBytes = std::size_t{64} << 10;
constexpr std::size_t maxTextFileBytes = std::size_t{64} << 20;

// Without the white space at either end, and without a leading byte order mark.
std::string_view trimmed(std::string_view text);
// The trimmed fields between separators; one empty field for empty text.
std::vector<std::string_view> splitFields(std::string_view text, char separator);
// Each line with its end (LF, CRLF or CR), so that together they are `text`.
std::vector<std::string_view> linesWithEnds(std::string_view text);
// Whether it is one or more digits and nothing else.
bool isDecimal(std::string_view text);
// In quotes, shortened, and with control characters replaced: fit for a message.
std::string excerpt(std::string_view text);

// The value, if all of `text` is one unsigned decimal number within the range of Number.
template <typename Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.empty() || text.front() < '0' || text.front() > '9') return {};
  if constexpr (std::floating_point<Number>) {
    return parseReal(text);
  } else {
    return parseInteger<Number>(text);
  }
}

}  // namespace tyto
