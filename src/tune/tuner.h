// Times candidate plans on the device, then variants of the winner.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "opencl/device.h"
#include "support/stop.h"
#include "tune/shortlist.h"

namespace tyto {

struct TuningJob {
  std::uint32_t exponent = 0;
  std::vector<Plan> plans;  // the most promising first
  std::function<std::vector<Plan>(const Plan&)> variants;
  double budgetSeconds = 0;  // mostly spent on building; at least one plan is timed
  std::function<void(const Candidate&)> onTrial;
  unsigned sharers = 1;  // as in EngineRequest
};

// The fastest plan with its time, unless none could be built and run. Throws Interrupted.
std::optional<Candidate> findFastest(Device& device, const TuningJob& job, const StopFlag& stop);

}  // namespace tyto
