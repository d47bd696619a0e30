#include "tune/tuner.h"

#include <algorithm>
#include <cmath>
#include <future>
#include <thread>

#include "support/stopwatch.h"
#include "tune/trial.h"

namespace tyto {
namespace {

constexpr double trialSeconds = 0.015;
constexpr unsigned widestBatch = 2;  // NVIDIA's driver builds one program at a time
constexpr double leastGain = 0.004;  // below the noise of a trial

class Tuner {
public:
  Tuner(Device& device, const TuningJob& job, const StopFlag& stop) : device_{device}, job_{job}, stop_{stop} {}

  std::optional<Candidate> run() {
    tryInBatches(job_.plans, 0.75 * job_.budgetSeconds);
    for (std::optional<Plan> varied; best_ && best_->plan != varied;) {
      varied = best_->plan;
      tryInBatches(job_.variants(*varied), job_.budgetSeconds);
    }
    return best_;
  }

private:
  // A batch is built side by side, and only if the last one suggests that it will end in time.
  void tryInBatches(const std::vector<Plan>& plans, double deadline) {
    const std::size_t batch = std::clamp(std::thread::hardware_concurrency(), 1U, widestBatch);
    for (std::size_t first = 0; first < plans.size(); first += batch) {
      const double before = watch_.seconds();
      if (best_ && before + batchSeconds_ > deadline) return;
      std::vector<std::future<std::unique_ptr<Trial>>> trials;
      for (std::size_t i = first; i < std::min(first + batch, plans.size()); ++i) {
        trials.push_back(std::async(std::launch::async, [&, i] {
          return std::make_unique<Trial>(device_, plans[i], job_.exponent, job_.sharers);
        }));
      }
      for (auto& trial : trials) trial.wait();
      for (auto& trial : trials) {
        stop_.throwIfRequested();
        try {
          time(*trial.get());
        } catch (const DeviceError&) {  // This plan is too much for the device. A lost device fails again later.
        }
      }
      batchSeconds_ = watch_.seconds() - before;
    }
  }

  void time(Trial& trial) {
    Candidate result{trial.plan(), trial.secondsPerSquaring(trialSeconds)};
    const bool close = !best_ || result.seconds < 1.1 * best_->seconds;
    if (close && std::isfinite(result.seconds)) timeStaggers(trial, result);
    if (job_.onTrial) job_.onTrial(result);
    if (result.seconds < (best_ ? (1 - leastGain) * best_->seconds : HUGE_VAL)) best_ = result;
  }

  // The stagger needs no new build.
  void timeStaggers(Trial& trial, Candidate& result) const {
    const Plan plan = trial.plan();
    if (plan.fusion != manyPerLaunch || plan.groups == 1 || plan.ptx == 0) return;
    for (const double share : {0.0, 0.15, 0.3, 0.5, 0.8}) {
      trial.setStagger(staggerFor(plan, device_.info().computeUnits, result.seconds, share));
      if (trial.plan() == plan) continue;
      const double seconds = trial.secondsPerSquaring(trialSeconds);
      if (seconds < result.seconds) result = {trial.plan(), seconds};
    }
  }

  Device& device_;
  const TuningJob& job_;
  const StopFlag& stop_;
  Stopwatch watch_;
  double batchSeconds_ = 0;
  std::optional<Candidate> best_;
};

}  // namespace

std::optional<Candidate> findFastest(Device& device, const TuningJob& job, const StopFlag& stop) {
  return Tuner{device, job, stop}.run();
}

}  // namespace tyto
