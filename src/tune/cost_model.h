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

// Uses the plan's field and settings, but not its radices.
JobCost jobCost(const Capabilities& device, const Plan& plan, const PassShape& shape, bool carries, bool warpTeams);
// The cycles that a compute unit takes for `groups` such jobs at once.
double waveCycles(JobCost job, double groups);

double estimateSeconds(const Capabilities& device, const Plan& plan, JobCost carry, JobCost tail);

// An estimate of the L2 cache, which OpenCL does not report.
double cacheBytes(const Capabilities& device);

}  // namespace tyto
