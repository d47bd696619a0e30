#include "worker/status_board.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/stopwatch.h"
#include "support/text.h"
#include "work/work_place.h"
#include "worker/progress_text.h"
#include "worker/status_file.h"

namespace tyto {
namespace {

constexpr std::chrono::milliseconds barPeriod{125};
constexpr double mostSecondsBetweenSamples = 60;
constexpr std::size_t mostSetAside = 1000;

std::string_view stateOf(const DeviceControl& control) {
  constexpr std::array names{"running", "finishing", "paused", "off hours", "finished", "given up"};
  const Duty duty = control.duty;
  if (control.isHeld() && control.inUse) return "pausing";
  if (duty == Duty::work && control.inUse && control.throttle.isEasingOff()) return "easing off";
  return names.at(static_cast<std::size_t>(duty));
}

double roundedTo(double value, double parts) { return std::round(value * parts) / parts; }

}  // namespace

StatusBoard::Entry::Entry(StatusBoard& board, const DeviceControl& control, std::string task, const Progress& progress)
    : board_{board} {
  const std::lock_guard lock{board_.mutex_};
  board_.setAside_.erase(task);
  row_ = board_.rows_.insert(board_.rows_.end(), {&control, std::move(task), progress});
}

StatusBoard::Entry::~Entry() {
  const std::lock_guard lock{board_.mutex_};
  board_.rows_.erase(row_);
}

void StatusBoard::Entry::update(const Progress& progress) {
  const std::lock_guard lock{board_.mutex_};
  const Progress before = std::exchange(row_->progress, progress);
  if (progress.secondsPerStep == 0 && progress.phase == before.phase) {
    row_->progress.secondsPerStep = before.secondsPerStep;
  }
}

StatusBoard::StatusBoard(Console& console, const WorkOptions& options, std::list<DeviceControl>& controls,
                         const Events& events)
    : console_{console}, options_{options}, controls_{controls}, events_{events}, thread_{&StatusBoard::run, this} {}

StatusBoard::~StatusBoard() {
  {
    const std::lock_guard lock{mutex_};
    closing_ = true;
  }
  closed_.notify_all();
  thread_.join();
  console_.showBars({});
}

void StatusBoard::setAside(const std::string& task, std::string cause) {
  const std::lock_guard lock{mutex_};
  if (setAside_.size() < mostSetAside) setAside_[task] = std::move(cause);
}

void StatusBoard::run() {
  const auto folders = workFolders(options_);
  std::vector<StatusFile> files(folders.begin(), folders.end());
  const Stopwatch sinceStart;
  double nextSample = 1;
  std::vector<std::string> headlines;
  std::unique_lock lock{mutex_};
  for (unsigned ticks = 0; !closed_.wait_for(lock, barPeriod, [this] { return closing_; }); ++ticks) {
    const bool writes = ticks % (StatusFile::period / barPeriod) == 1;
    const std::list<Row> rows = rows_;
    const auto setAside = writes ? setAside_ : decltype(setAside_){};
    lock.unlock();
    std::vector<Progress> tasks;
    for (const Row& row : rows) tasks.push_back(row.progress);
    console_.showBars(std::move(tasks), headlines);
    if (writes) {
      headlines.clear();
      for (const NewPrime& prime : events_.newPrimes()) headlines.push_back(prime.headline());
      Json status{{"workers", Json::array()}, {"setAside", Json::array()}};
      for (const auto& [task, cause] : setAside) status["setAside"].push_back({{"task", task}, {"cause", cause}});
      // A short run gets its samples more often.
      const double seconds = sinceStart.seconds();
      const bool samplesNow = seconds >= nextSample;
      if (samplesNow) nextSample = seconds + std::min(seconds / 20, mostSecondsBetweenSamples);
      std::vector<Json> samples;
      for (DeviceControl& control : controls_) {
        const Reading reading = readSensors(control.device.pci);
        control.throttle.regulate(reading);
        Json sample = describe(control, reading, rows, status["workers"]);
        if (samplesNow && !sample.is_null()) samples.push_back(std::move(sample));
      }
      for (StatusFile& file : files) file.write(status, samples);
    }
    lock.lock();
  }
}

Json StatusBoard::describe(const DeviceControl& control, const Reading& reading, const std::list<Row>& rows,
                           Json& workers) const {
  Json device{{"host", hostName()}, {"device", control.device.label}};
  if (reading.celsius) device["celsius"] = *reading.celsius;
  if (reading.watts) device["watts"] = roundedTo(*reading.watts, 10);
  Json idle = device;
  idle.update({{"deviceId", control.device.id},
               {"updated", utcText(std::time(nullptr))},
               {"phase", "idle"},
               {"state", stateOf(control)},
               {"share", roundedTo(control.throttle.share(), 1000)},
               {"shareOfDay", options_.limits.hours.shareOfDay()}});
  const std::size_t rowsBefore = workers.size();
  double squaringsPerSecond = 0, bitsPerSecond = 0, creditPerSecond = 0, roundOff = 0;
  for (const Row& row : rows) {
    if (row.control != &control) continue;
    const Progress& progress = row.progress;
    workers.emplace_back(idle).update({{"phase", progress.phase.name},
                                       {"task", row.task},
                                       {"exponent", progress.exponent},
                                       {"done", progress.done},
                                       {"total", progress.total},
                                       {"percent", percentDone(progress)},
                                       {"microsecondsPerStep", progress.secondsPerStep * 1e6},
                                       {"secondsLeft", secondsLeft(progress)},
                                       {"roundOff", roundedTo(progress.roundOff, 1e4)},
                                       {"errors", progress.errors}});
    roundOff = std::max(roundOff, progress.roundOff);
    if (progress.secondsPerStep > 0) creditPerSecond += progress.creditPerStep / progress.secondsPerStep;
    if (progress.secondsPerStep == 0) continue;
    const double squaringsPerStep = stepsAreSquarings(progress.phase) ? 1 : progress.productsPerStep;
    squaringsPerSecond += squaringsPerStep / progress.secondsPerStep;
    bitsPerSecond += squaringsPerStep * progress.exponent / progress.secondsPerStep;
  }
  if (workers.size() == rowsBefore) workers.push_back(idle);

  if (roundOff > 0) device["roundOff"] = roundedTo(roundOff, 1e4);
  if (squaringsPerSecond > 0) {
    device["microsecondsPerSquaring"] = roundedTo(1e6 / squaringsPerSecond, 1000);
    device["bitsPerDay"] = std::round(bitsPerSecond * 86400 * options_.limits.hours.shareOfDay());
  }
  if (creditPerSecond > 0) device["creditPerDay"] = creditPerSecond * 86400 * options_.limits.hours.shareOfDay();
  if (device.size() == 2) return {};
  device["time"] = std::time(nullptr);
  return device;
}

}  // namespace tyto
