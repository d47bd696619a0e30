// Elapsed time, on a clock that never jumps.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <utility>

namespace tyto {

class Stopwatch {
public:
  double seconds() const { return std::chrono::duration<double>(runTime() - start_).count(); }
  void restart() { start_ = runTime(); }

  // Set by a thread that reads a stopwatch several times a second. A second without a reading then means that the
  // process or the machine was suspended, and no stopwatch counts that time.
  static inline std::atomic<bool> hasHeartbeat{false};

private:
  // Whichever thread wakes first after a suspension takes it off the clock.
  static std::chrono::nanoseconds runTime() {
    static std::mutex mutex;
    static auto last = std::chrono::steady_clock::now();
    static std::chrono::nanoseconds total{0};
    const std::lock_guard lock{mutex};
    const auto now = std::chrono::steady_clock::now();
    const auto gap = now - std::exchange(last, now);
    if (!hasHeartbeat || gap < std::chrono::seconds{1}) total += gap;
    return total;
  }

  std::chrono::nanoseconds start_ = runTime();
};

}  // namespace tyto
