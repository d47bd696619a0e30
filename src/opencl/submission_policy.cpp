#include "opencl/submission_policy.h"

#include <algorithm>

namespace tyto {
namespace {

using namespace std::chrono_literals;

// An event costs the device a few microseconds: well under 0.1% of a submission.
constexpr Seconds submissionTime = 10ms;
// NVIDIA's driver spins in the enqueue call once about a thousand commands are pending.
constexpr std::size_t mostSubmissions = 4, mostCommandsPerSubmission = 200;
constexpr Seconds longestPause = 10ms;
// A sleep takes at least about this long, whatever was asked for.
constexpr Seconds shortestPause = 60us;
// Less than this may be all latency, which says nothing about longer work.
constexpr Seconds shortestTelling = 500us;

}  // namespace

double SubmissionPolicy::weigh(std::uint64_t bytes) { return 1e6 + static_cast<double>(bytes); }

void SubmissionPolicy::observe(double weight, Seconds atLeast, Seconds atMost) {
  if (atLeast < shortestTelling) atLeast = 0s;
  fastest_ = std::min(std::max(fastest_, atLeast / weight), atMost / weight);
  slowest_ = std::min(std::max(slowest_, atLeast / weight), atMost / weight);
}

bool SubmissionPolicy::submissionIsFull(std::size_t commands, double weight) const {
  return commands >= mostCommandsPerSubmission || longestTime(weight) >= submissionTime;
}

// A second is always allowed, so that the device has work while the host learns that the first is done.
bool SubmissionPolicy::tooMuchInFlight(std::size_t submissions, double weight) const {
  return submissions >= mostSubmissions ||
         (submissions >= 2 && shortestTime(weight) > 2 * mostSubmissions * submissionTime);
}

// A sleep is much shorter than a submission is expected to take. Else a time that was judged too long would be
// confirmed by every look, while the device ran dry.
Seconds SubmissionPolicy::pause(Seconds waited, Seconds untilDry) {
  const Seconds wanted = untilDry > 0s ? untilDry / (3 * mostSubmissions) : -untilDry / 16;
  if (wanted < shortestPause && waited < 2 * shortestPause) return 0s;
  return std::clamp(wanted, shortestPause / 4, longestPause);
}

}  // namespace tyto
