// The parsers under fuzzing. Each may refuse its input with one of the documented errors, and must do nothing worse.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "helpers/temp_folder.h"

namespace tyto {

struct FuzzTarget {
  void (*run)(std::string_view bytes);
  std::vector<std::string> seeds;
};

std::vector<FuzzTarget> textTargets();
std::vector<FuzzTarget> binaryTargets();

// For the parsers that take a path.
inline const TempFolder& fuzzFolder() {
  static const TempFolder folder;
  return folder;
}

inline void requireProperty(bool holds) {
  if (!holds) std::abort();
}

}  // namespace tyto
