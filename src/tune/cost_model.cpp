// Counts instructions and bytes, and blends limits that overlap only in part with p-norms. The constants were fitted
// to timings on an H100; on other devices the trials make up for the difference.
#include "tune/cost_model.h"

#include <bit>
#include <cmath>

namespace tyto {
#ifdef FIT
double K[40] = {
#else
constexpr double K[40] = {
#endif
    1.0,  0.25, 2.5, 200, 80,  2500, 1500, 2.0, 0.5, 0.02, 18,  10.5, 0.12,
    2500, 3.0,  56,  70,  0.9, 1.0,  0.65, 1.0, 1.0, 1.0,  1.0, 0.7};
namespace {

// Instructions for one complex point, on the pipe that limits the part.
struct PartCost {
  double level, product, oddTerm, words;
};

PartCost partCost(const Capabilities& device, Arithmetic arithmetic) {
  const double slow = 64 / std::max(device.fp64Lanes, 0.25);
  switch (arithmetic) {
    case Arithmetic::fp64:
      return {2.2 * slow, 4 * slow, slow, 8 * slow + 12};
    case Arithmetic::gf61:
      return {9 * K[20], 45 * K[20], 14 * K[20], 70 * K[20]};
    case Arithmetic::gf31:
      return {3.5 * K[21], 10 * K[21], 3.5 * K[21], 40 * K[21]};
    case Arithmetic::fp32:
      return {1.1 * K[22], 2 * K[22], 0.5 * K[22], 25 * K[22]};
    default:
      return {};
  }
}

PartCost fieldCost(const Capabilities& device, const Field& field) {
  const PartCost wide = partCost(device, field.wide), narrow = partCost(device, field.narrow);
  return {wide.level + narrow.level, wide.product + narrow.product, wide.oddTerm + narrow.oddTerm,
          wide.words + narrow.words};
}

// For each point of a butterfly, with `products` twiddle multiplications for each input but the first.
double butterflyCost(const Field& field, const PartCost& cost, std::uint32_t radix, double products) {
  const int levels = std::countr_zero(radix);
  const std::uint32_t odd = radix >> levels;
  if (field.fused() && odd == 1) return cost.product * (0.75 * levels + 0.25 * products);
  const double oddTerms = odd == 1 ? 0 : odd == 15 ? 11 : odd + K[23] * (field.fused() ? 2.0 : -1.0);
  const double innerProducts = field.fused() ? 0 : 0.25 * std::max(levels - 3, 0);
  return cost.level * levels + cost.oddTerm * oddTerms +
         cost.product * (products * (radix - 1) / radix + innerProducts);
}

double blend(double a, double b, double power) { return std::pow(std::pow(a, power) + std::pow(b, power), 1 / power); }
std::uint32_t roundsOf(std::uint32_t items, std::uint32_t size) { return (items + size - 1) / size; }

// The last wave of a pass is only partly full.
double passCycles(const Capabilities& device, const Plan& plan, JobCost job, std::uint32_t jobs) {
  const double each = 1.0 * jobs / device.computeUnits, waves = std::floor(each / plan.groups);
  const double rest = std::ceil(each - waves * plan.groups);
  const double inWaves = waves * waveCycles(job, plan.groups) + (rest > 0 ? waveCycles(job, rest) : 0);
  return waves == 0 ? inWaves : K[8] * inWaves + (1 - K[8]) * (each / plan.groups + 0.5) * waveCycles(job, plan.groups);
}

// Reading and writing the data once, in blocks of that many bytes.
double memoryCycles(const Capabilities& device, const Plan& plan, double blockBytes) {
  const auto bytes = static_cast<double>(plan.residueBytes());
  const double footprint = bytes * (plan.middleRadices.empty() ? 1 : 2);
  const double missed = std::max(0.0, 1 - K[19] * cacheBytes(device) / footprint);
  const double bytesPerCycle = device.fp64Lanes >= 16 ? K[11] : K[11] / 2;
  return 2 * bytes / device.computeUnits * std::max(1 / K[10], missed / bytesPerCycle) * (1 + K[12] * 64 / blockBytes);
}

}  // namespace

double cacheBytes(const Capabilities& device) { return device.computeUnits * (device.ptx >= 80 ? 380e3 : 64e3); }

JobCost jobCost(const Capabilities& device, const Plan& plan, const PassShape& shape, bool carries, bool warpTeams) {
  const Field& field = *plan.field;
  const PartCost cost = fieldCost(device, field);
  const std::uint32_t points = 2 * shape.pairs * shape.length(), parts = shape.radices.front();
  JobCost job{0, K[5] + (carries ? K[6] : 0)};
  for (std::size_t stage = 0; stage < shape.radices.size(); ++stage) {
    const bool inner = stage + 1 == shape.radices.size(), inWarps = warpTeams && stage > 0;
    const std::uint32_t radix = shape.radices[stage], held = inner ? 2 * radix : radix, butterflies = points / held;
    const double making = plan.derive != 0 ? 0.7 : 0, first = !inner && stage < plan.lineStages ? 1 + making : 2;
    double each = butterflyCost(field, cost, radix, first) + butterflyCost(field, cost, radix, inner ? 0 : 1 + making);
    if (inner) each += carries ? cost.words * K[18] : 1.5 * cost.product;
    each += 64 * K[1] * field.elemBytes() / 16 * (inner ? 1 : 2);

    const double needed = held * field.elemBytes() / 4.0 + (field.fused() ? K[15] : K[16]);
    each *= 1 + K[9] * std::max(0.0, needed - (device.ptx != 0 ? plan.registers() : 128));

    const std::uint32_t partsEach = roundsOf(parts, plan.threads / 32), share = partsEach * (butterflies / parts);
    const std::uint32_t rounds = inWarps ? roundsOf(share, 32) : roundsOf(butterflies, plan.threads);
    const std::uint32_t warpRounds = inWarps ? rounds * roundsOf(parts, partsEach) : roundsOf(butterflies, 32);
    job.work += K[0] * warpRounds * held * each / 2;
    job.latency += rounds * (K[2] * held * each + K[3] + (stage == 0 ? K[24] * 1000 : 0)) +
                   (inWarps ? 0 : K[4] * plan.threads / 128);
  }
  return job;
}

double waveCycles(JobCost job, double groups) { return blend(groups * job.work, job.latency, K[7]); }

double estimateSeconds(const Capabilities& device, const Plan& plan, JobCost carry, JobCost tail) {
  const double contiguous = memoryCycles(device, plan, 512);
  const double strided = memoryCycles(device, plan, 4.0 * plan.carryPairs * plan.tailPairs * plan.field->elemBytes());
  const double launch = K[13] * (plan.fusion == manyPerLaunch ? 1 : 2);
  double cycles =
      blend(passCycles(device, plan, carry, plan.carryTiles() + 1), contiguous * (plan.fusion == waitFree ? 1.6 : 1),
            K[14]) +
      blend(passCycles(device, plan, tail, plan.tailJobs()), plan.middleRadices.empty() ? strided : contiguous, K[14]) +
      2 * launch;
  for (const std::uint32_t radix : plan.middleRadices) {
    const double work =
        butterflyCost(*plan.field, fieldCost(device, *plan.field), radix, 1) * plan.words() / 128 / device.computeUnits;
    cycles += 2 * (blend(work, contiguous * K[17] * (1 + std::max(0.0, radix - 16.0) / 64), K[14]) + launch);
  }
  return cycles / (device.gigahertz * 1e9);
}

double estimateSeconds(const Capabilities& device, const Plan& plan) {
  return estimateSeconds(device, plan, jobCost(device, plan, plan.carry(), true, (plan.warpTeams & 1) != 0),
                         jobCost(device, plan, plan.tail(), false, (plan.warpTeams & 2) != 0));
}

}  // namespace tyto
