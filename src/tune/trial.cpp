#include "tune/trial.h"

#include <algorithm>
#include <limits>
#include <random>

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

Trial::Trial(Device& device, const Plan& plan, std::uint32_t exponent)
    : transform_{device, plan, exponent, Workload::square} {
  transform_.queue().setExpendable(true);
  transform_.programs().buildAhead(true);
}

double Trial::secondsPerSquaring(double seconds) {
  double each = 0;
  {
    const Buffer product = transform_.acquire();
    fillWithNoise(transform_.queue(), product, plan().residueBytes());
    const auto time = [&](std::uint64_t count) {
      Steps steps;
      transform_.queue().finish();
      const Stopwatch watch;
      transform_.squareRun(product, count, steps);
      transform_.queue().finish();
      return watch.seconds() / count;
    };
    time(1);  // drivers finish building at the first launch
    each = time(4);
    for (const double share : {0.25, 1.0}) each = time(static_cast<std::uint64_t>(share * seconds / each) + 1);
  }
  transform_.releaseIdleBuffers();
  return transform_.health().timedOut ? std::numeric_limits<double>::infinity() : each;
}

}  // namespace tyto
