#include "opencl/trace.h"

#include <nlohmann/json.hpp>

#include "support/files.h"

namespace tyto {

std::shared_ptr<Trace> Trace::open(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, std::shared_ptr<Trace>> traces;
  const std::lock_guard lock{mutex};
  std::shared_ptr<Trace>& trace = traces[path];
  if (!trace) trace = std::make_shared<Trace>(path);
  trace->save();
  return trace;
}

unsigned Trace::newTrack() {
  const std::lock_guard lock{mutex_};
  return ++tracks_;
}

bool Trace::full() const {
  const std::lock_guard lock{mutex_};
  return launches_ == mostLaunches;
}

void Trace::add(unsigned device, unsigned track, const std::string& label, std::uint64_t startNanoseconds,
                std::uint64_t endNanoseconds) {
  const std::lock_guard lock{mutex_};
  if (launches_ == mostLaunches) return;
  // A second's margin keeps the times of other queues positive, should they report earlier launches later.
  const std::uint64_t origin = origins_.try_emplace(device, startNanoseconds - 1'000'000'000).first->second;
  const nlohmann::json event{{"name", label},
                             {"ph", "X"},
                             {"pid", device},
                             {"tid", track},
                             {"ts", static_cast<std::int64_t>(startNanoseconds - origin) / 1e3},
                             {"dur", (endNanoseconds - startNanoseconds) / 1e3}};
  events_ += (launches_++ == 0 ? "\n" : ",\n") + event.dump();
  saved_ = false;
}

void Trace::save() {
  const std::lock_guard lock{mutex_};
  if (!saved_) replaceFile(path_, R"({"displayTimeUnit":"ns","traceEvents":[)" + events_ + "\n]}\n");
  saved_ = true;
}

}  // namespace tyto
