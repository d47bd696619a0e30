#include "primality/checked_squaring.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/mersenne.h"
#include "support/hashes.h"

namespace tyto {
namespace {

// The first check comes early, to expose a bad device at once and to measure the speed.
constexpr std::uint64_t firstSegmentLength = 2000;
constexpr std::uint64_t shortestRetryLength = 100;
// Checks cost about 4.5 / sqrt(length) of the run, so a slow device checks more rarely than it saves.
constexpr double secondsPerSegment = 420;
constexpr std::uint64_t cheapSegmentLength = 1'000'000;
constexpr double longestSegmentSeconds = 3600;
constexpr double squaringsPerProductUpdate = 5;

class CheckedSquaring {
public:
  CheckedSquaring(const TaskContext& context, Recovery& recovery, const SquaringPlan& plan, SquaringState state)
      : context_{context},
        recovery_{recovery},
        plan_{plan},
        exponent_{recovery.engine().exponent()},
        state_{std::move(state)},
        checkedCrc_{crc32(bytesOf(state_.checked.value))},
        clock_{state_.seconds, state_.latest().iteration},
        pacer_{context, plan.phase, exponent_, plan.total, state_.latest().iteration} {
    pacer_.setErrors(state_.errors);
  }

  SquaringState runTo(std::uint64_t target) {
    if (state_.checked.iteration == target) pacer_.log(low64(state_.checked.value), Check::passed);
    while (state_.checked.iteration < target) {
      context_.stop.throwIfRequested();
      const std::uint64_t end = planNext(target);
      Outcome outcome = runSegment(end);
      measured_ = true;
      if (outcome.holds) {
        accept(std::move(outcome));
      } else {
        reject(outcome);
      }
    }
    return std::move(state_);
  }

private:
  struct Outcome {
    bool holds = false;
    Milestone reached = {};
    std::uint32_t crc = 0;  // of the value, taken before the check
    Health health = {};
  };

  std::uint64_t wantedLength() const {
    const std::uint64_t bySpeed = std::max(pacer_.stepsIn(secondsPerSegment),
                                           std::min(cheapSegmentLength, pacer_.stepsIn(longestSegmentSeconds)));
    const std::uint64_t length = std::min(measured_ ? bySpeed : firstSegmentLength, retryLength_);
    return plan_.fixedBlock == 0 ? length : std::min(length, std::uint64_t{plan_.fixedBlock} * plan_.fixedBlock);
  }

  // Chooses the end of the next segment and, unless it is half done already, its block.
  std::uint64_t planNext(std::uint64_t target) {
    const std::uint64_t start = state_.checked.iteration;
    if (state_.unchecked) {
      const std::uint64_t blocks = (pacer_.done() - start + state_.block - 1) / state_.block;
      return std::min(target, start + blocks * state_.block);
    }
    const std::uint64_t length = wantedLength();
    // Ending on a logged iteration spreads the check's time over a whole line of the log.
    const std::uint64_t logPoint = pacer_.logPointAfter(start + length * 7 / 8);
    const std::uint64_t end = std::min(target, logPoint <= start + length ? logPoint : start + length);
    state_.block = plan_.fixedBlock == 0
                       ? cheapestBlock(end - start)
                       : static_cast<std::uint32_t>(std::min<std::uint64_t>(plan_.fixedBlock, end - start));
    return end;
  }

  Outcome runSegment(std::uint64_t end) {
    GerbiczChain chain{recovery_.engine(), state_};
    state_.unchecked.reset();
    savedAt_ = pacer_.done();
    Outcome outcome;
    while (pacer_.done() < end && outcome.health.sound()) outcome.health = advance(chain, end);

    outcome.reached = {pacer_.done(), chain.read()};
    outcome.crc = crc32(bytesOf(outcome.reached.value));
    requireIntactMemory(state_);
    const GerbiczChain::Verdict verdict = chain.check(state_.checked.value, pacer_);
    if (verdict == GerbiczChain::Verdict::stopped) saveAndLeave(chain);
    outcome.holds = verdict == GerbiczChain::Verdict::holds;
    outcome.health = worstOf(outcome.health, recovery_.engine().health());
    return outcome;
  }

  // One piece of squarings, and whatever falls due after it.
  Health advance(GerbiczChain& chain, std::uint64_t end) {
    const std::uint64_t from = pacer_.done();
    const std::uint64_t point = plan_.collector ? plan_.collector->pointAfter(from) : UINT64_MAX;
    const std::uint64_t logPoint = pacer_.logPointAfter(from);
    const std::uint64_t to = std::min({end, point, logPoint, from + pacer_.piece()});
    if (!pacer_.run(to - from, [&](std::uint64_t count) { chain.square(count); })) saveAndLeave(chain);
    if (to == point) plan_.collector->collect(to, chain.read());
    if (to == end) return {};
    if (hasUnsavedWork() && plan_.saves->due()) saveUnchecked(chain, state_);
    if (to != logPoint) return {};
    const Health health = recovery_.engine().health();
    if (health.sound()) pacer_.log(chain.low64());
    return health;
  }

  void accept(Outcome outcome) {
    state_.checked = std::move(outcome.reached);
    checkedCrc_ = outcome.crc;
    if (retryLength_ != UINT64_MAX) retryLength_ = std::min<std::uint64_t>(retryLength_ + retryLength_ / 2, UINT32_MAX);
    pacer_.log(low64(state_.checked.value), Check::passed);
    save(state_);
    recovery_.passed(state_.checked.iteration, outcome.health);
    if (plan_.collector) plan_.collector->checkedUpTo(state_.checked.iteration);
  }

  void reject(const Outcome& outcome) {
    const std::uint64_t start = state_.checked.iteration;
    pacer_.setErrors(++state_.errors);
    pacer_.log(low64(outcome.reached.value), Check::failed);
    context_.log.print("{} the check at {} failed (round-off {:.3f}{}); going back to {}", exponent_, pacer_.done(),
                       outcome.health.roundOff, outcome.health.timedOut ? ", a work-group timed out" : "", start);
    retryLength_ = std::max((pacer_.done() - start) / 4, shortestRetryLength);
    pacer_.rollBack(start);
    if (plan_.saves) plan_.saves->removeAbove(start);
    if (start > 0) save(state_);
    recovery_.failed(outcome.reached.iteration, outcome.health);
  }

  bool hasUnsavedWork() const { return plan_.saves && pacer_.done() != savedAt_; }

  // An error in these read-backs makes the check fail after a resume, like any other error since `state.checked`.
  void saveUnchecked(GerbiczChain& chain, SquaringState state) {
    savedAt_ = pacer_.done();
    state.unchecked = chain.snapshot(savedAt_);
    save(std::move(state));
  }

  [[noreturn]] void saveAndLeave(GerbiczChain& chain) {
    if (hasUnsavedWork()) saveUnchecked(chain, std::move(state_));
    throw Interrupted{};
  }

  void save(SquaringState state) {
    if (!plan_.saves) return;
    requireIntactMemory(state);
    const std::uint64_t iteration = state.latest().iteration;
    state.seconds = clock_.secondsAt(iteration);
    plan_.saves->save(iteration, plan_.encode(std::move(state)));
  }

  // A change in the checked value is the one error that no later check would see.
  void requireIntactMemory(const SquaringState& state) const {
    if (crc32(bytesOf(state.checked.value)) == checkedCrc_) return;
    throw ComputeError{fmt::format(
        "M{}: a value changed in the host's memory; the savefiles are intact. Test the computer's RAM", exponent_)};
  }

  const TaskContext& context_;
  Recovery& recovery_;
  const SquaringPlan& plan_;
  std::uint32_t exponent_;
  SquaringState state_;
  std::uint32_t checkedCrc_;
  TaskClock clock_;
  Pacer pacer_;
  bool measured_ = false;
  std::uint64_t retryLength_ = UINT64_MAX;  // segments are short after a failure, and grow back
  std::uint64_t savedAt_ = 0;
};

}  // namespace

std::uint32_t cheapestBlock(std::uint64_t length) {
  // length / L updates and a check of L squarings cost least together at this L. Equal blocks leave little to finish.
  const auto best = static_cast<std::uint64_t>(std::sqrt(squaringsPerProductUpdate * static_cast<double>(length)));
  const std::uint64_t blocks = (length + best - 1) / best;
  return static_cast<std::uint32_t>((length + blocks - 1) / blocks);
}

SquaringState squareChecked(const TaskContext& context, Recovery& recovery, const SquaringPlan& plan,
                            SquaringState state, std::uint64_t target) {
  return CheckedSquaring{context, recovery, plan, std::move(state)}.runTo(target);
}

}  // namespace tyto
