// The text of a work file. Edits touch one line and leave every other byte as it was.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/work_line.h"

namespace tyto {

class WorkFile {
public:
  struct Line {
    std::size_t number = 0;            // from 1
    std::size_t offset = 0, size = 0;  // in the text, with the line's end
    std::shared_ptr<const WorkLine> content;
    bool isNew = false;  // the earlier text had no such line where the two differ
  };

  WorkFile() = default;
  // Lines that `earlier` has are not parsed again. Throws InputError for more than a million lines.
  explicit WorkFile(std::string text, const WorkFile& earlier = {});

  const std::string& text() const { return text_; }
  const std::vector<Line>& lines() const { return lines_; }  // without blank lines, comments and section headers

  // These return the edited text.
  std::string without(const Line& line) const;
  std::string replacing(const Line& line, const Assignment& work) const;

private:
  using Contents = std::unordered_map<std::string_view, std::shared_ptr<const WorkLine>>;

  // Adds the lines from the last one listed up to byte `end`, and returns the number of the line that starts there.
  std::size_t parseUpTo(std::size_t end, const Contents& known);
  std::string_view textOf(const Line& line) const { return std::string_view{text_}.substr(line.offset, line.size); }

  std::string text_;
  std::vector<Line> lines_;
};

// `text` followed by the lines of `added`, which get the line ends of `text`.
std::string appendWork(std::string text, std::string_view added);

}  // namespace tyto
