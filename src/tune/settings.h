// The settings of a plan that the cost model does not price: first guesses, and the changes that are worth a trial.
#pragma once

#include <cstdint>
#include <vector>

#include "transform/plan.h"
#include "tune/capabilities.h"

namespace tyto {

// Squarings in one launch: enough to keep the host idle, and few enough for a display to stay alive.
std::uint32_t batchFor(double secondsPerSquaring);
// That share of the time between two jobs of a compute unit.
std::uint32_t staggerFor(const Plan& plan, unsigned computeUnits, double secondsPerSquaring, double share);

// Drops a tile's padding where that pays.
void chooseSwizzle(Plan& plan, const Capabilities& device);
// Sets the others as they mostly come out of trials.
void guessSettings(Plan& plan, const Capabilities& device, double secondsPerSquaring);

bool fits(const Plan& plan, const Capabilities& device);

// The plans that fit and differ from this one in one setting.
std::vector<Plan> variantsOf(const Plan& plan, const Capabilities& device);

}  // namespace tyto
