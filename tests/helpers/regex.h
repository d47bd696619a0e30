// GoogleTest's regular expressions are POSIX ones, except on Windows.
#pragma once

#include <string>

namespace tyto {

#ifdef _WIN32
inline const std::string digitsRegex = "\\d+";
#else
inline const std::string digitsRegex = "[0-9]+";
#endif
inline const std::string decimalRegex = digitsRegex + "\\." + digitsRegex;

}  // namespace tyto
