#include "tune/trial.h"

#include <algorithm>
#include <limits>
#include <random>

#include "support/parallel.h"
#include "support/stopwatch.h"
#include "tune/cost_model.h"

namespace tyto {
namespace {

// Zeros would draw less power than real data, and could run faster.
void fillWithNoise(Queue& queue, const Buffer& buffer, std::size_t bytes) {
  std::mt19937_64 random{bytes};
  std::vector<double> noise(std::min<std::size_t>(bytes / 8, 1 << 14));
  for (double& x : noise) x = static_cast<double>(random());
  queue.write(buffer, noise.data(), noise.size() * 8);
  for (std::size_t done = noise.size() * 8; done < bytes; done *= 2) {
    queue.copy(buffer, buffer, std::min(done, bytes - done), done);
  }
}

// Ten products with the traffic of a step of a Montgomery ladder. Slots 5 to 8 hold multipliers.
constexpr std::uint32_t stepProducts = 10;
void takeLadderStep(Batch& batch) {
  constexpr SlotSum itself{ownOperand};
  batch.multiply({{{0, {0, 1}, itself, 5}, {1, {0, 1, true}, itself, 6}, {2, {2, 3, true}, {5}}, {3, {2, 3}, {6}}}});
  batch.multiply(
      {{{4, {0, 1, true}, {7}, 5}, {0, {1}, {ownOperand, 5}}, {3, {2, 3, true}, itself}, {2, {2, 3}, itself}}});
  batch.multiply({{{1, {1, 4}, {5}}, {3, {3}, {8}}}});
}

// All kinds of squaring take about the same time.
Workload timedWorkload(const EngineRequest& request) {
  return takesProducts(request.workload) ? request.workload : Workload::square;
}

}  // namespace

void Trial::prepare(Device& device, const Plan& plan, const EngineRequest& request) {
  Programs programs{device, {device.info(), plan, request.exponent, timedWorkload(request), makeTwiddles(plan)}};
  programs.buildSideBySide(programs.texts().ofRuns());
}

Trial::Trial(Device& device, const Plan& plan, const EngineRequest& request) : request_{request} {
  while (transforms_.size() < request.sharers) {
    Transform& transform = transforms_.emplace_back(device, plan, request.exponent, timedWorkload(request));
    transform.queue().setExpendable(true);
    if (transform.programs().texts().runsBatches()) {
      batches_.emplace_back(transform);
      continue;
    }
    for (Buffer& residue : residues_.emplace_back(request.workload == Workload::multiply ? 4 : 1)) {
      residue = transform.acquire();
      fillWithNoise(transform.queue(), residue, plan.residueBytes());
    }
  }
}

void Trial::take(const Plan& launchSettings) {
  for (Transform& transform : transforms_) transform.setLaunchSettings(launchSettings);
  const std::uint32_t members = batches_.empty() ? 1 : std::min(request_.members, batches_.front().fullSize());
  if (std::exchange(members_, members) == members) return;
  for (std::size_t i = 0; i < batches_.size(); ++i) {
    batches_[i].allocate(members, ladderSlots);
    fillWithNoise(transforms_[i].queue(), batches_[i].pool().buffer, batches_[i].poolBytes());
  }
  secondsFor(1);  // drivers finish building at the first launch
  roughSeconds_ = secondsFor(4);
}

void Trial::takeSteps(std::size_t worker, std::uint64_t steps) {
  Transform& transform = transforms_[worker];
  if (!batches_.empty()) {
    while (steps-- > 0) takeLadderStep(batches_[worker]);
  } else if (const std::vector<Buffer>& x = residues_[worker]; request_.workload == Workload::multiply) {
    while (steps-- > 0) {
      for (const Buffer& product : {x[0], x[1]}) transform.productToLines(product, product, {});
      transform.tail(termsMode, {x[0], transform.wholeSpectrum(x[2]), x[3], x[1]});
    }
  } else {
    Steps plain;
    transform.squareRun(x[0], steps, plain);
  }
  transform.queue().finish();
}

double Trial::secondsFor(std::uint64_t steps) {
  const Stopwatch watch;
  inParallel(transforms_.size(), [&](std::size_t worker) { takeSteps(worker, steps); });
  return watch.seconds() / static_cast<double>(steps);
}

double Trial::secondsEach(double runSeconds) {
  const double seconds = secondsFor(static_cast<std::uint64_t>(runSeconds / roughSeconds_) + 2);
  roughSeconds_ = std::min(roughSeconds_, seconds);
  const std::uint32_t products = !batches_.empty()                         ? members_ * stepProducts
                                 : request_.workload == Workload::multiply ? 2
                                                                           : 1;
  return seconds * memoryWeight(transforms_.front().plan(), request_) /
         static_cast<double>(transforms_.size() * products);
}

double Trial::sustainedSeconds(const Plan& launchSettings) {
  take(launchSettings);
  return secondsEach(0.15);
}

Timing Trial::time(const Plan& launchSettings, unsigned parts) {
  take(launchSettings);
  std::vector<double> each;
  // Several workers take longer to get into step.
  while (each.size() < parts) each.push_back(secondsEach(transforms_.size() == 1 ? 0.006 : 0.016));
  std::sort(each.begin(), each.end());
  Timing timing{each.front(), each[each.size() / 2] < 1.1 * each.front()};
  for (Transform& transform : transforms_) {
    if (transform.health().timedOut) timing.seconds = std::numeric_limits<double>::infinity();
  }
  return timing;
}

}  // namespace tyto
