#include "tune/trial.h"

#include <algorithm>
#include <limits>
#include <random>

#include "support/parallel.h"
#include "support/stopwatch.h"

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

}  // namespace

Trial::Trial(Device& device, const Plan& plan, std::uint32_t exponent, unsigned sharers) {
  while (transforms_.size() < sharers) {
    Transform& transform = transforms_.emplace_back(device, plan, exponent, Workload::square);
    transform.queue().setExpendable(true);
    transform.programs().buildAhead(true);
  }
}

void Trial::setStagger(std::uint32_t nanoseconds) {
  for (Transform& transform : transforms_) transform.setStagger(nanoseconds);
}

double Trial::secondsPerSquaring(double seconds) {
  std::vector<Buffer> products;
  for (Transform& transform : transforms_) {
    fillWithNoise(transform.queue(), products.emplace_back(transform.acquire()), plan().residueBytes());
    transform.queue().finish();
  }
  const auto time = [&](std::uint64_t count) {
    const Stopwatch watch;
    inParallel(products.size(), [&](std::size_t i) {
      Steps steps;
      transforms_[i].squareRun(products[i], count, steps);
      transforms_[i].queue().finish();
    });
    return watch.seconds() / count;
  };
  time(1);  // drivers finish building at the first launch
  double each = time(4);
  for (const double share : {0.25, 1.0}) each = time(static_cast<std::uint64_t>(share * seconds / each) + 1);
  products.clear();
  for (Transform& transform : transforms_) {
    transform.releaseIdleBuffers();
    if (transform.health().timedOut) each = std::numeric_limits<double>::infinity();
  }
  return each;
}

}  // namespace tyto
