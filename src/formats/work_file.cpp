#include "formats/work_file.h"

#include <algorithm>
#include <unordered_map>

#include "formats/text.h"
#include "support/errors.h"

namespace tyto {
namespace {

constexpr std::ptrdiff_t mostWorkLines = 1'000'000;

bool holdsWork(const WorkFile::Line& line, const Assignment& work) {
  return line.content->lineClass == LineClass::task && line.content->assignment.sameWork(work);
}

}  // namespace

WorkFile::WorkFile(std::string text, const WorkFile& earlier) : text_{std::move(text)} {
  for (const char end : {'\n', '\r'}) {
    if (std::count(text_.begin(), text_.end(), end) > mostWorkLines) throw InputError{"it has over a million lines"};
  }
  std::unordered_map<std::string_view, const Line*> known(earlier.lines_.size());
  for (const Line& line : earlier.lines_) known.emplace(earlier.textOf(line), &line);
  std::size_t number = 0;
  for (const std::string_view lineText : linesWithEnds(text_)) {
    const auto twin = known.find(lineText);
    const bool isNew = twin == known.end();
    auto content = isNew ? std::make_shared<const WorkLine>(parseWorkLine(lineText)) : twin->second->content;
    ++number;
    const LineClass lineClass = content->lineClass;
    if (lineClass == LineClass::blank || lineClass == LineClass::comment || lineClass == LineClass::section) continue;
    const auto offset = static_cast<std::size_t>(lineText.data() - text_.data());
    lines_.push_back({number, offset, lineText.size(), std::move(content), isNew});
  }
}

std::size_t WorkFile::count(const Assignment& work) const {
  return std::count_if(lines_.begin(), lines_.end(), [&](const Line& line) { return holdsWork(line, work); });
}

const WorkFile::Line* WorkFile::find(const Assignment& work) const {
  const Line* first = nullptr;
  for (const Line& line : lines_) {
    if (!holdsWork(line, work)) continue;
    if (line.content->assignment.aid == work.aid) return &line;
    if (!first) first = &line;
  }
  return first;
}

std::string WorkFile::without(const Line& line) const { return std::string{text_}.erase(line.offset, line.size); }

std::string WorkFile::replacing(const Line& line, const Assignment& work) const {
  const std::size_t size = textOf(line).find_last_not_of("\r\n") + 1;
  return std::string{text_}.replace(line.offset, size, formatWorkLine(work));
}

std::string appendWork(std::string text, std::string_view added) {
  const std::string_view lineEnd = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  if (!text.empty() && !text.ends_with('\n')) text += lineEnd;
  for (const std::string_view line : linesWithEnds(added)) {
    if (!trimmed(line).empty()) text.append(trimmed(line)).append(lineEnd);
  }
  return text;
}

}  // namespace tyto
