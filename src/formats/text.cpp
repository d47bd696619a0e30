#include "formats/text.h"

#include <algorithm>
#include <cctype>

namespace tyto {

std::string_view trimmed(std::string_view text) { return trim(withoutBom(text)); }

std::vector<std::string_view> splitFields(std::string_view text, char separator) {
  auto fields = split(text, separator);
  for (auto& field : fields) field = trimmed(field);
  return fields;
}

std::vector<std::string_view> linesWithEnds(std::string_view text) {
  std::vector<std::string_view> lines;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i + 1 == text.size() || text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) {
      lines.push_back(text.substr(start, i + 1 - start));
      start = i + 1;
    }
  }
  return lines;
}

bool isDecimal(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char c) { return std::isdigit(c); });
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown{text.substr(0, longest)};
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace tyto
