#include "tune/settings.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tune/cost_model.h"

namespace tyto {

std::uint32_t batchFor(double secondsPerSquaring) {
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(0.02 / secondsPerSquaring, 1.0, 1024.0)));
}

std::uint32_t staggerFor(const Plan& plan, unsigned computeUnits, double secondsPerSquaring, double share) {
  const double jobsEach = std::max(2.0, 1.0 * (plan.carryTiles() + plan.tailJobs()) / computeUnits);
  const double secondsPerJob = secondsPerSquaring / jobsEach;
  return plan.groups == 1 ? 0 : static_cast<std::uint32_t>(std::min(share * secondsPerJob * 1e9, 20000.0)) / 50 * 50;
}

void chooseSwizzle(Plan& plan, const Capabilities& device) {
  const std::uint32_t possible = (plan.carry().canSwizzle() ? 1 : 0) | (plan.tail().canSwizzle() ? 2 : 0);
  std::pair best{HUGE_VAL, 0U};
  for (const std::uint32_t passes : {0, 1, 2, 3}) {
    plan.swizzle = passes & possible;
    best = std::min(best, {localMemoryFactor(device, plan), plan.swizzle});
  }
  plan.swizzle = best.second;
}

void guessSettings(Plan& plan, const Capabilities& device, double secondsPerSquaring) {
  const double load = static_cast<double>(plan.residueBytes()) / cacheBytes(device);
  if (plan.ptx != 0) plan.batch = batchFor(secondsPerSquaring);
  if (plan.fusion == manyPerLaunch) {
    const bool severalWaves = 2 * plan.carryTiles() > 3 * plan.groups * device.computeUnits;
    plan.stagger = staggerFor(plan, device.computeUnits, secondsPerSquaring, severalWaves ? 0.4 : 0.1);
  }
  if (plan.ptx == 0 || device.ptx < 80 || load < 0.6) return;
  plan.keep = static_cast<std::uint32_t>(std::max(1.0, 16 / load));
  plan.ring = plan.groups * device.computeUnits * 5 / 4;
  plan.ahead = load < 1 ? 4 : load < 2.5 ? 7 : plan.groups == 1 ? 3 : 0;
}

bool fits(const Plan& plan, const Capabilities& device) {
  return plan.localBytes() <= device.localBytes && plan.threads <= device.maxThreads &&
         plan.residueBytes() <= device.maxBufferBytes && (plan.ptx == 0 || device.ptx >= (plan.keep != 0 ? 80 : 70)) &&
         (!plan.field->needsFp64() || device.fp64Lanes > 0) &&
         (plan.fusion != manyPerLaunch || plan.ptx != 0 || !device.gpu);  // elsewhere a GPU's caches are not coherent
}

std::vector<Plan> variantsOf(const Plan& plan, const Capabilities& device) {
  std::vector<Plan> variants;
  const auto vary = [&](std::uint32_t Plan::*member, std::initializer_list<std::uint32_t> values) {
    for (const std::uint32_t value : values) {
      Plan variant = plan;
      variant.*member = value;
      if (variant != plan && !variant.flaw() && fits(variant, device)) variants.push_back(variant);
    }
  };
  if (plan.ptx != 0 && static_cast<double>(plan.residueBytes()) > cacheBytes(device) / 2) {
    vary(&Plan::ahead, {plan.ahead ^ 3});
    vary(&Plan::keep, {plan.keep / 3 + 1, std::min(2 * plan.keep + 3, 100U)});
  }
  if (plan.ptx != 0) vary(&Plan::warpTeams, {plan.warpTeams ^ 1, plan.warpTeams ^ 2});
  if (plan.fusion == fusedCarry) vary(&Plan::fusion, {plan.ptx != 0 ? manyPerLaunch : waitFree});
  if (plan.fusion == manyPerLaunch && !plan.field->fused()) vary(&Plan::fusion, {fusedCarry});
  vary(&Plan::swizzle, {0});
  vary(&Plan::derive, {1 - plan.derive});
  if (!plan.field->fused()) vary(&Plan::lineStages, {1, 2, 3});
  return variants;
}

}  // namespace tyto
