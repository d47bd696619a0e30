// Searches all shapes that a device can run for those that the cost model likes best.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/backend.h"
#include "transform/plan.h"
#include "tune/capabilities.h"

namespace tyto {

struct Candidate {
  Plan plan;
  double seconds = 0;  // for one squaring
};

// Up to `count` plans of the field that meet the request, the most promising first. A cautious request gets the
// plainest kernels.
std::vector<Candidate> shortlist(const Capabilities& device, const Field& field, const EngineRequest& request,
                                 std::size_t count);

// Squarings in one launch: enough to keep the host idle, and few enough for a display to stay alive.
std::uint32_t batchFor(double secondsPerSquaring);
// That share of the time between two jobs of a compute unit.
std::uint32_t staggerFor(const Plan& plan, unsigned computeUnits, double secondsPerSquaring, double share);

bool meets(const Plan& plan, const EngineRequest& request);
bool fits(const Plan& plan, const Capabilities& device);

// The plans that differ from this one in a setting that is worth a trial.
std::vector<Plan> variantsOf(const Plan& plan, const Capabilities& device);

}  // namespace tyto
