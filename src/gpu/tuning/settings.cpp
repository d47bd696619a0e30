#include "gpu/tuning/settings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "gpu/transform/program_text.h"
#include "gpu/tuning/cost_model.h"
#include "gpu/tuning/probes.h"

namespace tyto {
namespace {

using namespace contract;
constexpr std::uint32_t prefetchTiles = PREFETCH_CARRY | PREFETCH_TAIL;

// That share of the time between two jobs of a compute unit.
std::uint32_t staggerFor(const Plan& plan, unsigned computeUnits, double secondsPerSquaring, double share) {
  const double jobsEach = std::max(2.0, 1.0 * (plan.carryTiles() + plan.tailJobs()) / computeUnits);
  return static_cast<std::uint32_t>(std::min(share * secondsPerSquaring / jobsEach * 1e9, 20000.0)) / 50 * 50;
}

bool hasEarlyJobs(Plan plan, const Capabilities& device) {
  plan.early = 1;
  return plan.earlyJobs(std::min(plan.carryJobs(), plan.tailJobs()), device.computeUnits) > 0;
}

// A butterfly whose twiddles are fused needs only their powers of two.
bool canPreload(const PassShape& pass, const Field& field) {
  constexpr std::uint32_t otherRegisters = 56, minRegisters = 160;
  std::uint32_t twiddles = 0;
  for (std::size_t stage = 0; stage < pass.radices.size(); ++stage) {
    const std::uint32_t radix = pass.radices[stage], directions = stage == 0 || stage == pass.innerStage() ? 1 : 2;
    if (pass.rounds(stage) > 1) continue;
    twiddles += directions * (field.fp64 && std::has_single_bit(radix) ? std::countr_zero(radix) : radix - 1);
  }
  const std::uint32_t needed = std::max(twiddles * elemRegisters + otherRegisters, minRegisters);
  return pass.slices == 1 && needed <= registersFor(pass.threads, pass.groups);
}

std::uint32_t passesThatCanPreload(const Plan& plan) {
  if (plan.fusion != manyPerLaunch) return 0;
  return (canPreload(plan.carry(), *plan.field) ? 1 : 0) | (canPreload(plan.tail(), *plan.field) ? 2 : 0);
}

constexpr std::array<void (*)(Plan&), 11> changes{
    [](Plan& plan) { plan.fusion = plan.fusion != fusedCarry ? fusedCarry
                                   : plan.ptx != 0           ? manyPerLaunch
                                                             : waitFree; },
    [](Plan& plan) { plan.early ^= 1; },
    [](Plan& plan) { plan.preload = plan.preload != 0 ? 0 : passesThatCanPreload(plan); },
    [](Plan& plan) { plan.readAhead ^= 1; },
    [](Plan& plan) { plan.readAhead ^= 2; },
    [](Plan& plan) { plan.wideLoads ^= plan.l2Keep != 0; },
    [](Plan& plan) { plan.warpSync ^= plan.ptx; },
    [](Plan& plan) { plan.warpSync ^= 2 * plan.ptx; },
    [](Plan& plan) { plan.swizzle = plan.swizzle == 0 ? 3 : 0; },
    [](Plan& plan) { plan.derive ^= 1; },
    [](Plan& plan) { plan.lineStages = plan.lineStages == 1 ? 2 : 1; }};

}  // namespace

std::uint32_t membersInCache(const Plan& plan, const Capabilities& device, double share) {
  return std::lround(
      std::max(1.0, share * device.cacheBytes / static_cast<double>(ladderResidues * plan.residueBytes())));
}

std::uint32_t squaringsInLaunch(double secondsPerSquaring) {
  return std::bit_floor(static_cast<std::uint32_t>(std::clamp(0.02 / secondsPerSquaring, 1.0, 1024.0)));
}

std::uint32_t guessPreload(const Plan& plan, const Capabilities& device, const EngineRequest& request) {
  const bool waitsOften =
      plan.fusion == manyPerLaunch && request.concurrentTasks == 1 && plan.isOneWave(device.computeUnits);
  return waitsOften ? passesThatCanPreload(plan) : 0;
}

void guessSettings(Plan& plan, const Capabilities& device, const EngineRequest& request, double secondsPerSquaring) {
  if (!device.gpu || plan.fusion == waitFree) return;
  if (traitsOf(request.workload).isBatch()) {
    Plan cached = plan;
    cached.members = membersInCache(plan, device, 0.8);
    if (CostModel{device, request}.seconds(cached) < 0.9 * secondsPerSquaring) plan = cached;
    return;
  }
  const unsigned workers = request.concurrentTasks;
  const unsigned residues =
      traitsOf(request.workload).repeats == Repeats::spectrumSteps ? 2 : workers;  // that could stay in the cache
  const double load = static_cast<double>(plan.residueBytes()) * residues / device.cacheBytes;
  const bool persistent = plan.fusion == manyPerLaunch;
  if (persistent) {
    plan.squarings = squaringsInLaunch(secondsPerSquaring * workers);
    plan.early = hasEarlyJobs(plan, device);
    plan.fixedJobs = plan.early == 0;
    if (plan.groups > 1 && plan.early != 0)
      plan.stagger = staggerFor(plan, device.computeUnits, secondsPerSquaring, 0.2);
  }
  const bool fp64 = plan.field->fp64;
  plan.prefetch = plan.ptx != 0 && (load < 0.6 || !fp64) ? PREFETCH_LINE_TABLES : 0;
  if (load < 0.6) return;
  plan.carryRing = plan.groups * device.computeUnits * 5 / 4;
  if (plan.ptx == 0) return;
  if (device.hasCacheHints()) plan.l2Keep = static_cast<std::uint32_t>(std::clamp(55 / load, 1.0, 100.0));
  const double spilling = fp64 && workers == 1 ? 0.85 : 1.2;  // the load from which prefetching pays
  // FP64 is bound by memory, so a second task leaves it nothing to gain.
  const double loadEach = load / workers;
  const bool waitsForMemory = (workers == 1 || !fp64) && loadEach > spilling && loadEach < 3;
  if (waitsForMemory || (load > spilling && plan.tail().groups == 1)) plan.prefetch |= prefetchTiles;
  plan.wideLoads = plan.l2Keep != 0 && load > 1.2 && (plan.prefetch & prefetchTiles) == 0;
  if (workers == 1 && persistent && load < 3) plan.prefetch |= PREFETCH_BETWEEN;
}

std::uint32_t localBytesEach(const Capabilities& device, std::uint32_t groups) {
  // A card that the user imitates without PTX has no reserve.
  const std::uint32_t reserve = device.localIsImposed && !device.ptx ? 0 : reservedLocalBytes(device.nvidiaCapability);
  return std::min(device.unitLocalBytes / groups - reserve, device.localBytes);
}

bool fits(const Plan& plan, const Capabilities& device) {
  for (const PassShape& pass : {plan.carry(), plan.tail()}) {
    if (plan.localBytes(pass) > device.localBytes || pass.threads > device.maxThreads) return false;
  }
  return plan.residueBytes() <= device.maxBufferBytes &&
         (plan.ptx == 0 || (plan.l2Keep != 0 ? device.hasCacheHints() : device.ptx)) &&
         (!plan.field->fp64 || device.fp64) &&
         (plan.fusion != manyPerLaunch || plan.ptx != 0 || !device.gpu);  // elsewhere a GPU's caches are not coherent
}

bool fillsUnit(const PassShape& pass, const Field& field, std::uint32_t localBytes, const Capabilities& device,
               bool launchFills) {
  if (localBytes > localBytesEach(device, pass.groups)) return false;
  if (!device.gpu || !device.localIsImposed || !launchFills) return true;
  const std::uint32_t minOtherRegisters = field.fp64 ? 32 : 52;  // that the compiler takes when it has room
  std::uint32_t points = 0;
  for (std::size_t stage = 0; stage < pass.radices.size(); ++stage) points = std::max(points, pass.points(stage));
  const std::uint32_t registers = (points + pass.heldPoints()) * elemRegisters + minOtherRegisters;
  std::uint32_t groups = pass.groups;
  while (groups < 16 && registersFor(pass.threads, groups + 1) >= registers) ++groups;
  return localBytes <= localBytesEach(device, groups);
}

std::size_t variedSettings() { return changes.size(); }

std::optional<Plan> variantOf(const Plan& plan, std::size_t setting, const Capabilities& device,
                              const EngineRequest& request) {
  Plan variant = plan;
  changes.at(setting)(variant);
  // The kernels for products have neither of these.
  const bool readsOtherwise = variant.readAhead != plan.readAhead;
  if (traitsOf(request.workload).takesProducts() && (variant.fusion == manyPerLaunch || readsOtherwise))
    return std::nullopt;
  if (variant.fusion > plan.fusion) variant.early = 1;
  if (!hasEarlyJobs(variant, device)) variant.early = 0;
  if (variant.fusion != manyPerLaunch) variant.fixedJobs = variant.preload = 0;
  if (variant == plan || variant.whyInvalid() || !fits(variant, device)) return std::nullopt;
  for (const PassShape& pass : {variant.carry(), variant.tail()}) {
    const bool launchFills = variant.fusion != manyPerLaunch || request.concurrentTasks > 1;
    if (!fillsUnit(pass, *variant.field, variant.localBytes(pass), device, launchFills)) return std::nullopt;
  }
  return variant;
}

std::vector<LaunchChoice> launchChoices(const Plan& plan, const Capabilities& device, const EngineRequest& request,
                                        double secondsPerSquaring) {
  if (traitsOf(request.workload).isBatch()) {
    return {{&Plan::members, {0, membersInCache(plan, device, 0.8), membersInCache(plan, device, 1.6)}}};
  }
  std::vector<LaunchChoice> choices;
  const bool persistent = plan.fusion == manyPerLaunch;
  if (persistent) choices.push_back({&Plan::fixedJobs, {plan.fixedJobs ^ 1}});
  if (plan.groups > 1 && plan.ptx != 0 && (persistent || request.concurrentTasks == 1)) {
    auto& staggers = choices.emplace_back(LaunchChoice{&Plan::stagger, {}}).values;
    for (const double share : {0.0, 0.15, 0.3, 0.5})
      staggers.push_back(staggerFor(plan, device.computeUnits, secondsPerSquaring, share));
  }
  if (plan.ptx == 0 || plan.fusion == waitFree) return choices;  // only PTX has a prefetch
  const std::uint32_t tables = plan.prefetch & PREFETCH_LINE_TABLES, between = persistent ? PREFETCH_BETWEEN : 0;
  auto& prefetches = choices.emplace_back(LaunchChoice{&Plan::prefetch, {plan.prefetch ^ PREFETCH_LINE_TABLES}}).values;
  if (plan.carryRing == 0) return choices;  // the data fit the cache
  for (const std::uint32_t tiles :
       {0U, between, between | PREFETCH_CARRY, between | PREFETCH_TAIL, between | prefetchTiles}) {
    if (std::find(prefetches.begin(), prefetches.end(), tables | tiles) == prefetches.end())
      prefetches.push_back(tables | tiles);
  }
  if (plan.l2Keep == 0) return choices;
  prefetches.push_back(tables | between | prefetchTiles | PREFETCH_KEPT);
  choices.push_back({&Plan::l2Keep, {plan.l2Keep / 2 + 1, std::min(plan.l2Keep * 3 / 2, 100U), 100}});
  return choices;
}

}  // namespace tyto
