// The list of finished lines that have yet to leave a work file. It is only ever appended to:
//
//   0123456789abcdef      an ID, which tells this list from the next one
//   [3 Test=N/A,521]      a finished line, and the copies of its work before it finished, as in a receipt
//   [= 1200 89abcdef]     the length and CRC-32 of a text that has lost all the lines above
//
// A line that a crash cut short lacks its closing bracket, and means nothing.
#pragma once

#include <string>
#include <string_view>

#include "formats/backlog.h"

namespace tyto {

constexpr std::size_t doneListIdBytes = 16;

// These return a line without its end.
std::string newDoneListId();
std::string doneEntry(const Assignment& work, std::size_t copies);
std::string doneMark(std::string_view workText);

// Strikes out the lines that the entries name, and returns the length of the whole lines in `list`.
std::size_t applyDoneList(std::string_view list, Backlog& backlog);

}  // namespace tyto
