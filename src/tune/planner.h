// Decides which plan serves a request: the user's, a remembered one, a newly tuned one, or the cost model's.
#pragma once

#include <mutex>
#include <optional>

#include "tune/gpu_backend.h"
#include "tune/notebook.h"
#include "tune/shortlist.h"
#include "tune/wishes.h"

namespace tyto {

// Thread-safe.
class Planner {
public:
  Planner(Device& device, const GpuOptions& options, Log& log, const StopFlag& stop);

  const Wishes& wishes() const { return wishes_; }

  // Nothing if no transform holds the exponent on this device. Throws InputError if the user's settings cannot run.
  std::optional<Plan> choose(EngineRequest request);

  // The plainest plan of each field, the likely fastest first, whatever the user's settings.
  std::vector<Plan> safePlans(EngineRequest request);

  const Capabilities& capabilities();  // within the user's limits

private:
  std::vector<Candidate> candidates(const EngineRequest& request, std::size_t count);
  std::optional<Plan> wishedFor(const Plan& plan);
  std::optional<Plan> recall(const EngineRequest& request);
  std::optional<Plan> tune(const EngineRequest& request, const std::vector<Candidate>& shortlisted);
  bool paysToTune(const EngineRequest& request, double secondsPerSquaring) const;
  std::string keyOf(const EngineRequest& request) const;

  Device& device_;
  GpuOptions options_;
  Log& log_;
  const StopFlag& stop_;
  Wishes wishes_;
  Notebook notebook_;
  std::mutex probing_, tuning_;
  std::optional<Capabilities> capabilities_;
};

}  // namespace tyto
