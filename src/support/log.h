// Where the layers below app/ say things. Implementations are thread-safe and add the time and the line end.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace tyto {

class Log {
public:
  virtual ~Log() = default;
  virtual void write(std::string_view line) = 0;

  template <typename... Args>
  void print(fmt::format_string<Args...> format, Args&&... args) {
    write(fmt::format(format, std::forward<Args>(args)...));
  }
};

}  // namespace tyto
