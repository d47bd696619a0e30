// How much work to keep in flight, and how long to sleep, judged from how fast earlier work finished.
// Work is weighed by its memory traffic, so the judgement carries over between short launches and long ones.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace tyto {

using Seconds = std::chrono::duration<double>;

class SubmissionPolicy {
public:
  static double weigh(std::uint64_t bytes);

  // Polling gives only bounds on how long work took.
  void observe(double weight, Seconds atLeast, Seconds atMost);

  // Commands go to the device in submissions, of which only the last command has an event.
  bool submissionIsFull(std::size_t commands, double weight) const;
  bool tooMuchInFlight(std::size_t submissions, double weight) const;

  Seconds shortestTime(double weight) const { return weight * fastest_; }
  Seconds longestTime(double weight) const { return weight * slowest_; }

  // The sleep before the next poll, when the device is expected to run out of work in `untilDry` (negative once that
  // time has passed). Zero means polling again at once.
  static Seconds pause(Seconds waited, Seconds untilDry);

private:
  // Per unit of weight. They start far apart, and each moves only when an observation contradicts it.
  Seconds fastest_{0}, slowest_{1};
};

}  // namespace tyto
