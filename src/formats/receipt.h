// The record of a finished task whose result, proof and work line have still to be dealt with.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/work_line.h"

namespace tyto {

struct Receipt {
  Assignment work;
  std::string workFile;           // its name; empty for a task from the command line
  std::uint64_t copies = 0;       // of the work in that file: with fewer, the line has been dealt with
  std::string result;             // the line of JSON
  std::uint64_t resultsSize = 0;  // of the results file: the result, if it is there, lies beyond
  std::string proof;              // relative to the work folder; empty for none
  bool fromP1 = false;
  bool positive = false;  // a factor or a prime was found

  bool operator==(const Receipt&) const = default;
};

std::string formatReceipt(const Receipt& receipt);
// Nothing if the text is damaged.
std::optional<Receipt> parseReceipt(std::string_view text);

}  // namespace tyto
