#include "worker/worker_thread.h"

#include "worker/progress_text.h"

namespace tyto {
namespace {

// Asks for engines that suit the device's other tasks, and logs the transform of each in the line that AutoPrimeNet
// reads.
class SharedEngines : public Backend {
public:
  SharedEngines(Backend& backend, const std::function<unsigned()>& sharers, Log& log, const StopFlag& stop)
      : backend_{backend}, sharers_{sharers}, log_{log}, stop_{stop} {}

  std::unique_ptr<Engine> createEngine(const EngineRequest& request) override {
    auto engine = backend_.createEngine(shared(request));
    log_.write(transformLine(*engine));
    return engine;
  }
  void expectEngine(const EngineRequest& request) override { backend_.expectEngine(shared(request)); }
  std::string name() const override { return backend_.name(); }
  std::uint64_t freeMemory() const override { return backend_.freeMemory(); }

private:
  EngineRequest shared(EngineRequest request) const {
    request.sharers = sharers_();
    request.stop = &stop_;
    return request;
  }

  Backend& backend_;
  const std::function<unsigned()>& sharers_;
  Log& log_;
  const StopFlag& stop_;
};

}  // namespace

WorkerThread::WorkerThread(Claim claim, DeviceControl& control, std::shared_ptr<Backend> backend,
                           std::function<unsigned()> sharers, const WorkerServices& services)
    : claim_{std::move(claim)},
      backend_{std::move(backend)},
      services_{services},
      place_{workPlace(services.options, claim_.folder->path(), claim_.workFile)},
      log_{services.console, place_.logFile, services.options.computer, place_.prpllNames},
      end_{std::async(std::launch::async, [this, &control, count = std::move(sharers)] {
        const auto announce = [](WorkerThread* worker) {
          worker->ended_ = true;
          worker->services_.changed();
        };
        const std::unique_ptr<WorkerThread, decltype(announce)> atEnd{this, announce};
        return run(control, count);
      })} {}

WorkerThread::~WorkerThread() { stop(); }

ExitStatus WorkerThread::run(DeviceControl& control, const std::function<unsigned()>& sharers) {
  const WorkOptions& options = services_.options;
  const ComputeDevice& device = control.device;
  const Task& task = *claim_.task;
  log_.print("{} on {}", task.title(), device.label);
  StatusBoard::Entry row{services_.board, control, task.title(), {.exponent = task.exponent, .res64 = {}}};
  const auto report = [&](const Progress& progress) {
    row.update(progress);
    if (progress.res64 || progress.check != Check::none) log_.write(progressLine(progress, place_.prpllNames));
    if (progress.check == Check::failed) services_.events.checkFailed(progress, task, device.label);
  };
  const auto leaveDevice = [this] {
    usesDevice_ = false;
    services_.changed();
  };
  ExitStatus status = ExitStatus::success;
  TaskPtr left = claim_.task;
  const auto finish = [&](const Outcome& outcome) {
    const Events::Source source{task, device.label, outcome.verdict};
    const auto preview = [&](const std::string& result) { services_.events.beforeFiling(result, source, log_); };
    const Finished filed = claim_.folder->finish(claim_.workFile, left, outcome, log_, preview);
    services_.events.afterFiling(filed.result, source);
    if (TaskPtr rest = taskAfter(*filed.task, filed.result)) left = std::move(rest);
    if (outcome.status != ExitStatus::success) status = outcome.status;
  };
  SharedEngines engines{*backend_, sharers, log_, stop_};
  const auto rest = [&, burstStart = Throttle::Clock::time_point{}](const std::function<void()>& drain) mutable {
    control.throttle.rest(burstStart, drain, stop_);
  };
  const TaskContext context{engines,
                            log_,
                            stop_,
                            claim_.folder->path(),
                            report,
                            options.logStep,
                            options.iterations,
                            options.savesKept,
                            options.secondsBetweenSaves,
                            options.interimStep,
                            rest};
  const ResultOrigin origin{TYTO_VERSION, operatingSystem(), options.user, options.computer, device.name, device.uid};
  task.run({options, context, *backend_, origin, sharers, [this] { stop(); }, leaveDevice, finish});
  return status;
}

}  // namespace tyto
