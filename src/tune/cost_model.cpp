// Counts instructions and bytes, and blends limits that overlap only in part with p-norms. The constants were fitted
// to timings on an H100; on other devices the trials make up for the difference.
#include "tune/cost_model.h"

#include <bit>
#include <cmath>

namespace tyto {
namespace {

// In cycles, or in instructions for one point.
constexpr double cyclesPerWarpInstruction = 0.5, cyclesPerLoneInstruction = 1.57;
constexpr double roundLatency = 36.8, outerLatency = 88.9, mailLatency = 808, barrierLatency = 1.17;
constexpr double jobLatency = 384, carryJobLatency = 521, pointLatency = 1.03, launchLatency = 2100;
constexpr double exchangeInstructions = 5.97, conflictPenalty = 0.348, spillPenalty = 0.0192;
constexpr double spareRegisters = 39.3, heavyRegisters = 45.7, carryRegisters = 11.2, twistRegisters = 0.148;
constexpr double productRegisters = 50;  // for the factor and the kept spectrum
constexpr double wholeWaveShare = 0.393, raggedWaves = 0.166;
constexpr double crowdedPenalty = 0.18, swizzlePenalty = 0.007;
constexpr double longWords = 60;  // what 64-bit words add to a carry
constexpr double middleWork = 4.13;
constexpr double exactOnCpu = 2;  // fitted to PoCL
constexpr double memoryOverlap = 2.66;

// In bytes for a compute unit and cycle.
constexpr double cacheRate = 22.2, memoryRate = 10.5, middlePassShare = 0.77;
constexpr double usableCache = 0.7, smallBlockPenalty = 0.415;

// Instructions for one complex point, on the pipe that limits the part.
struct PartCost {
  double level, product, oddTerm, words;
};

PartCost partCost(const Capabilities& device, Arithmetic arithmetic) {
  const double slow = 64 / std::max(device.fp64Lanes, 0.25);
  switch (arithmetic) {
    case Arithmetic::fp64:
      return {2.2 * slow, 4 * slow, slow, 8 * slow + 14.5};
    case Arithmetic::gf61:
      return {3.3, 38, 20, 50};
    case Arithmetic::gf31:
      return {2.6, 7.2, 2.8, 29};
    case Arithmetic::fp32:
      return {1.5, 3, 0.7, 25};
    default:
      return {};
  }
}

PartCost fieldCost(const Capabilities& device, const Field& field) {
  const PartCost main = partCost(device, field.main), second = partCost(device, field.second);
  return {main.level + second.level, main.product + second.product, main.oddTerm + second.oddTerm,
          main.words + second.words + (field.elemBytes() > 16 ? longWords : 0)};
}

// For each point of a butterfly, with `products` twiddle multiplications for each input but the first.
double butterflyCost(const Field& field, const PartCost& cost, std::uint32_t radix, double products) {
  const int levels = std::countr_zero(radix);
  const std::uint32_t odd = radix >> levels;
  if (field.fused() && odd == 1) return cost.product * (0.75 * levels + 0.25 * products);
  const double oddTerms = odd == 1 ? 0 : odd == 15 ? 11 : odd + (field.fused() ? 1.0 : -1.0);
  return cost.level * levels + cost.oddTerm * oddTerms + cost.product * products * (radix - 1) / radix;
}

// For each point, in both directions.
double stageCost(const Capabilities& device, const Plan& plan, const PassShape& shape, std::size_t stage, Role role) {
  const Field& field = *plan.field;
  const PartCost cost = fieldCost(device, field);
  const bool inner = stage + 1 == shape.radices.size();
  const std::uint32_t radix = shape.radices[stage];
  const double tabulated = plan.derive != 0 ? 1.7 : 1, first = !inner && stage < plan.lineStages ? tabulated : 2;
  double each = butterflyCost(field, cost, radix, first) + butterflyCost(field, cost, radix, inner ? 0 : tabulated);
  if (inner) each += role == Role::carry ? cost.words : 1.5 * cost.product;
  double exchange = exchangeInstructions * field.elemBytes() / 16 * (inner ? 1 : 2) * (1 + 1.0 / radix);
  // Runs that are no multiple of eight elements meet bank conflicts.
  if (!inner && !shape.canSwizzle()) exchange *= 1 + conflictPenalty;
  double registers =
      shape.held(stage) * field.elemBytes() / 4.0 + spareRegisters + (field.heavy() ? heavyRegisters : 0);
  registers += !inner ? twistRegisters * radix : role == Role::carry ? carryRegisters : 0;
  if (role == Role::productTail) registers += inner ? productRegisters : productRegisters / 2;
  const double spilled = std::max(0.0, registers - (device.ptx != 0 ? plan.registers() : 128));
  return (each + exchange) * (1 + spillPenalty * spilled);
}

double blend(double a, double b, double power) { return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power); }

// The last wave of a pass is only partly full. Tickets spread the jobs unevenly over a unit's spare groups.
double passCycles(const Capabilities& device, const Plan& plan, JobCost job, std::uint32_t jobs) {
  const std::uint32_t resident = plan.residentGroups(device.computeUnits);
  if (jobs <= resident) return waveCycles(job, roundsOf(resident, device.computeUnits));
  const double waves = 1.0 * jobs / resident, whole = std::floor(waves);
  const double inWaves =
      whole * waveCycles(job, plan.groups) + waveCycles(job, std::ceil((waves - whole) * plan.groups));
  return wholeWaveShare * inWaves + (1 - wholeWaveShare) * (waves + raggedWaves) * waveCycles(job, plan.groups);
}

// Reading and writing the data once, in blocks of that many bytes.
double memoryCycles(const Capabilities& device, const Plan& plan, double blockBytes) {
  const auto bytes = static_cast<double>(plan.residueBytes());
  const double footprint = bytes * (plan.middleRadices.empty() ? 1 : 2);
  const double missed = std::max(0.0, 1 - usableCache * cacheBytes(device) / footprint);
  const double bytesPerCycle = device.fp64Lanes >= 16 ? memoryRate : memoryRate / 2;
  return 2 * bytes / device.computeUnits * std::max(1 / cacheRate, missed / bytesPerCycle) *
         (1 + smallBlockPenalty * 64 / blockBytes);
}

}  // namespace

// NVIDIA carves local memory out of the L1 cache in steps. The rest holds the twiddles and the loads in flight.
double localMemoryFactor(const Capabilities& device, const Plan& plan) {
  const double wantedKib = plan.groups * (plan.localBytes() / 1024.0 + 1);
  const double takenKib = wantedKib <= 64 ? 64 : std::max(100.0, 4 + 32 * std::ceil((wantedKib - 4) / 32));
  const double share = plan.ptx == 0 ? 0 : std::min(1.0, takenKib / (device.localBytes / 1024.0 + 29));
  return 1 + crowdedPenalty * share * share * share + swizzlePenalty * std::popcount(plan.swizzle);
}

// Of NVIDIA's chips from capability 8.0 on, the GeForce 30 series (8.6) alone has a small one.
double cacheBytes(const Capabilities& device) {
  return device.computeUnits * (device.ptx >= 80 && device.ptx != 86 ? 380e3 : 64e3);
}

JobCost jobCost(const Capabilities& device, const Plan& plan, const PassShape& shape, Role role, bool warpTeams) {
  const std::uint32_t points = 2 * shape.pairs * shape.length(), parts = shape.radices.front();
  JobCost job{0, (role == Role::carry ? carryJobLatency : jobLatency) + pointLatency * points};
  for (std::size_t stage = 0; stage < shape.radices.size(); ++stage) {
    const bool inner = stage + 1 == shape.radices.size(), inWarps = warpTeams && stage > 0;
    const std::uint32_t rounds = shape.rounds(stage, plan.threads, inWarps);
    const std::uint32_t warpRounds =
        inWarps ? rounds * roundsOf(parts, roundsOf(parts, plan.threads / 32)) : roundsOf(shape.butterflies(stage), 32);
    const double each = shape.held(stage) * stageCost(device, plan, shape, stage, role);
    job.work += cyclesPerWarpInstruction * warpRounds * each;
    job.latency += rounds * (cyclesPerLoneInstruction * each + roundLatency +
                             (stage == 0                     ? outerLatency
                              : inner && role == Role::carry ? mailLatency
                                                             : 0)) +
                   (inWarps ? 0 : barrierLatency * plan.threads);
  }
  return job;
}

double waveCycles(JobCost job, double groups) { return groups == 0 ? 0 : groups * job.work + job.latency; }

double estimateSeconds(const Capabilities& device, const Plan& plan, JobCost carry, JobCost tail) {
  const double contiguous = memoryCycles(device, plan, 512);
  const double strided = memoryCycles(device, plan, 4.0 * plan.carryPairs * plan.tailPairs * plan.field->elemBytes());
  const double launch = launchLatency * (plan.fusion == manyPerLaunch ? 1 : 2);
  double cycles = blend(passCycles(device, plan, carry, plan.carryJobs()),
                        contiguous * (plan.fusion == waitFree ? 1.6 : 1), memoryOverlap) +
                  blend(passCycles(device, plan, tail, plan.tailJobs()),
                        plan.middleRadices.empty() ? strided : contiguous, memoryOverlap) +
                  2 * launch;
  for (const std::uint32_t radix : plan.middleRadices) {
    const double work =
        butterflyCost(*plan.field, fieldCost(device, *plan.field), radix, 1) * plan.words() / 128 / device.computeUnits;
    cycles += 2 * (blend(middleWork * work, contiguous * middlePassShare, memoryOverlap) + launch);
  }
  cycles *= localMemoryFactor(device, plan);
  if (!device.gpu && !plan.field->fused()) cycles *= exactOnCpu;
  return cycles / (device.gigahertz * 1e9);
}

}  // namespace tyto
