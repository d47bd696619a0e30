// A request to save and leave, raised by a signal handler or another thread and polled by everything long.
#pragma once

#include <atomic>

#include "support/errors.h"

namespace tyto {

class StopFlag {
public:
  void request() { requested_ = true; }
  bool requested() const { return requested_; }
  void throwIfRequested() const {
    if (requested_) throw Interrupted{};
  }

private:
  std::atomic<bool> requested_{false};
};

}  // namespace tyto
