// A Log that keeps its lines for a test to examine.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "support/log.h"

namespace tyto {

class RecordingLog : public Log {
public:
  void write(std::string_view line) override {
    const std::lock_guard lock{mutex_};
    lines_.emplace_back(line);
  }

  std::vector<std::string> lines() const {
    const std::lock_guard lock{mutex_};
    return lines_;
  }

  std::string text() const { return fmt::format("{}", fmt::join(lines(), "\n")); }
  bool contains(std::string_view part) const { return text().find(part) != std::string::npos; }

private:
  mutable std::mutex mutex_;
  std::vector<std::string> lines_;
};

}  // namespace tyto
