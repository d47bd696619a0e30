#include "tune/planner.h"

#include <algorithm>

#include "support/stopwatch.h"
#include "support/text.h"
#include "tune/tuner.h"

namespace tyto {
namespace {

constexpr std::size_t quickPlans = 32, exhaustivePlans = 96;
constexpr double quickSeconds = 28, exhaustiveSeconds = 1800;
constexpr double longTaskSeconds = 300;
constexpr double sameSize = 0.975;    // a plan tuned for one exponent also serves those down to this share of it
constexpr double worthTiming = 1.25;  // how far the model may misjudge one field against another

}  // namespace

Planner::Planner(Device& device, const GpuOptions& options, Log& log, const StopFlag& stop)
    : device_{device},
      options_{options},
      log_{log},
      stop_{stop},
      wishes_{options.fft, options.use, log},
      notebook_{device.info(), device.options().cacheFolder, log} {}

const Capabilities& Planner::capabilities() {
  const std::lock_guard lock{probing_};
  if (!capabilities_) capabilities_ = wishes_.limited(findCapabilities(device_, notebook_));
  return *capabilities_;
}

// The best of each promising field comes first, so that a short budget still decides between the fields.
std::vector<Candidate> Planner::candidates(const EngineRequest& request, std::size_t count) {
  // Stage 2 of P-1 is not timed, but keeps to the field that was timed fastest for stage 1.
  const bool follows = request.workload == Workload::multiply && !request.cautious;
  const auto timed = follows ? recall({.exponent = request.exponent, .sharers = request.sharers}) : std::nullopt;
  std::vector<Candidate> leaders, others;
  for (const Field& field : allFields()) {
    if (!wishes_.allows(field) || (timed && timed->field != &field)) continue;
    const std::vector<Candidate> found = shortlist(capabilities(), field, request, count);
    for (std::size_t i = 0; i < found.size(); ++i) (i == 0 ? leaders : others).push_back(found[i]);
  }
  std::sort(leaders.begin(), leaders.end(), [](auto& a, auto& b) { return a.seconds < b.seconds; });
  if (request.cautious || leaders.empty()) return leaders;
  const Candidate best = leaders.front();
  std::erase_if(leaders, [&](const Candidate& leader) { return leader.seconds > worthTiming * best.seconds; });
  for (const Candidate& other : others) {
    const bool promising = other.plan.field == best.plan.field || other.seconds < 1.15 * best.seconds;
    if (promising) leaders.push_back(other);
  }
  leaders.resize(std::min(leaders.size(), count));
  return leaders;
}

std::optional<Plan> Planner::wishedFor(const Plan& plan) {
  Plan changed = wishes_.withSettings(plan);
  if (changed.flaw() || !fits(changed, capabilities())) return std::nullopt;
  return changed;
}

std::string Planner::keyOf(const EngineRequest& request) const {
  return fmt::format("plan/{}/{}/{:.1f}/{}", wishes_.text(), request.minWords, request.spareBits, request.sharers);
}

std::optional<Plan> Planner::recall(const EngineRequest& request) {
  for (const std::string& value : notebook_.find(keyOf(request))) {
    const auto parts = splitWords(value);
    const auto tunedFor = parts.size() == 2 ? parseInteger<std::uint32_t>(parts[0]) : std::nullopt;
    if (!tunedFor || request.exponent < sameSize * *tunedFor) continue;
    try {
      const Plan plan = parsePlan(parts[1]);
      if (meets(plan, request) && fits(plan, capabilities())) return plan;
    } catch (const InputError&) {  // not a plan that this version can run
    }
  }
  return std::nullopt;
}

bool Planner::paysToTune(const EngineRequest& request, double secondsPerSquaring) const {
  // Trials time squarings, which say too little about a stage 2.
  if (!wishes_.allowsTuning() || request.workload == Workload::multiply) return false;
  if (options_.tuning != Tuning::forLongTasks) return options_.tuning != Tuning::never;
  const std::uint64_t squarings = std::min<std::uint64_t>(request.exponent, options_.iterationLimit.value_or(~0U));
  return device_.info().gpu && static_cast<double>(squarings) * secondsPerSquaring > longTaskSeconds;
}

std::optional<Plan> Planner::tune(const EngineRequest& request, const std::vector<Candidate>& shortlisted) {
  const bool exhaustive = options_.tuning == Tuning::exhaustive;
  const std::lock_guard lock{tuning_};
  if (auto meanwhile = exhaustive ? std::nullopt : recall(request)) return meanwhile;
  const auto allowed = [&](const std::vector<Plan>& plans) {
    std::vector<Plan> kept;
    for (const Plan& plan : plans) {
      const auto changed = wishedFor(plan);
      if (changed && std::find(kept.begin(), kept.end(), changed) == kept.end()) kept.push_back(*changed);
    }
    return kept;
  };
  std::vector<Plan> plans;
  plans.reserve(shortlisted.size());
  for (const Candidate& candidate : shortlisted) plans.push_back(candidate.plan);
  TuningJob job{request.exponent,
                allowed(plans),
                [&](const Plan& plan) { return allowed(variantsOf(plan, capabilities())); },
                exhaustive ? exhaustiveSeconds : quickSeconds,
                nullptr,
                request.sharers};
  if (exhaustive)
    job.onTrial = [&](const Candidate& c) { log_.print("{:9.2f} us  {}", c.seconds * 1e6, c.plan.text()); };

  log_.print("{} Timing transforms of this size, which is done once for each device and driver", request.exponent);
  const Stopwatch watch;
  auto best = findFastest(device_, job, stop_);
  if (!best) return std::nullopt;
  if (best->plan.fusion == manyPerLaunch) best->plan.batch = batchFor(best->seconds);
  Plan plan = wishes_.withSettings(best->plan);
  log_.print("{} The fastest takes {:.1f} us; found in {:.0f} s", request.exponent, best->seconds * 1e6,
             watch.seconds());
  notebook_.add(keyOf(request), fmt::format("{} {}", request.exponent, plan.text()));
  return plan;
}

std::optional<Plan> Planner::choose(EngineRequest request) {
  if (const auto& whole = wishes_.wholePlan()) {
    auto plan = wishedFor(*whole);
    if (!plan)
      throw InputError{fmt::format("{} cannot run {}; remove -fft or -use", device_.info().name, whole->text())};
    if (meets(*plan, request)) return plan;
    log_.print("{} The plan of -fft does not hold this exponent, so Tyto picks another", request.exponent);
  }
  if (request.exponent > 1.15 * wishes_.minWords() * minBitsPerWord(std::max(wishes_.minWords(), 1U))) {
    request.minWords = std::max(request.minWords, wishes_.minWords());
  } else {
    log_.print("{} The size of -fft is too large for this exponent, so Tyto picks another", request.exponent);
  }

  const bool exhaustive = options_.tuning == Tuning::exhaustive;
  if (auto known = exhaustive ? std::nullopt : recall(request)) return known;
  const std::vector<Candidate> found = candidates(request, exhaustive ? exhaustivePlans : quickPlans);
  if (found.empty()) return std::nullopt;
  if (auto tuned = paysToTune(request, found.front().seconds) ? tune(request, found) : std::nullopt) return tuned;
  for (const Candidate& candidate : found) {
    if (auto plan = wishedFor(candidate.plan)) return plan;
  }
  throw InputError{fmt::format("no transform for {} can run on {} with these -use settings; remove them",
                               request.exponent, device_.info().name)};
}

std::vector<Plan> Planner::safePlans(EngineRequest request) {
  request.cautious = true;
  std::vector<Plan> plans;
  for (const Candidate& candidate : candidates(request, 1)) plans.push_back(candidate.plan);
  return plans;
}

}  // namespace tyto
