// An estimate of a plan's speed, good enough to pick the few that are worth timing.
#pragma once

#include "transform/plan.h"
#include "tune/capabilities.h"

namespace tyto {

// One job of a pass, in cycles.
struct JobCost {
  double work = 0;     // of a compute unit, if nothing ever waited
  double latency = 0;  // of a group that has the unit to itself
};

// The tail of a multiplication holds more than that of a squaring.
enum class Role { carry, tail, productTail };

// Uses the plan's field and settings, but not its radices.
JobCost jobCost(const Capabilities& device, const Plan& plan, const PassShape& shape, Role role, bool warpTeams);
// The cycles that a compute unit takes for `groups` such jobs at once.
double waveCycles(JobCost job, double groups);

// What the size and layout of the plan's tiles multiply its time by.
double localMemoryFactor(const Capabilities& device, const Plan& plan);

double estimateSeconds(const Capabilities& device, const Plan& plan, JobCost carry, JobCost tail);

// An estimate of the L2 cache, which OpenCL does not report.
double cacheBytes(const Capabilities& device);

}  // namespace tyto
