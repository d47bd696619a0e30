#include "app/commands.h"

#include <atomic>

#include "app/device_selection.h"
#include "app/flags.h"
#include "app/order_command.h"
#include "diagnostics/table_json.h"
#include "gpu/user_overrides.h"
#include "report/report.h"
#include "status/status.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/stopwatch.h"
#include "support/system.h"
#include "support/text.h"
#include "tasks/pm1/pm1_request.h"
#include "work/work_place.h"
#include "worker/dispatcher.h"
#include "worker/version.h"

namespace tyto {
namespace {

ExitStatus printText(std::FILE* stream, std::string_view text, const StopFlag& stop,
                     ExitStatus status = ExitStatus::success) {
  StreamWriter{fileno(stream), &stop}.write(text);
  return status;
}

std::string helpText() {
  return fmt::format(
      "{}: tests Mersenne numbers on GPUs for GIMPS\n\nUsage: tyto [FLAGS]\n"
      "config.txt in the work folder holds the same flags; the command line wins.\n{}\n{}\nOpenCL devices:\n{}",
      programVersion(), describeFlags(), describeTransforms(), describeDevices());
}

ExitStatus reportFailure(const std::exception& error, Log& log) {
  log.print("Error: {}", error.what());
  return exitStatusOf(error);
}

ExitStatus diagnose(Command command, const Diagnosis& diagnosis) {
  switch (command) {
    case Command::verify:
      return runVerify(diagnosis);
    case Command::selfTest:
      return runSelfTest(diagnosis);
    case Command::bench:
      return runBench(diagnosis);
    case Command::tune:
      return runTune(diagnosis);
    default:
      return runStress(diagnosis);
  }
}

// A stress test loads all chosen devices at once; the other commands take them in turn.
ExitStatus diagnoseAll(const Options& options, const std::vector<ComputeDevice>& devices, Console& output, Log& log,
                       const StopFlag& stop) {
  std::atomic<ExitStatus> worst{ExitStatus::success};
  const auto diagnoseOne = [&](std::size_t i) {
    log.print("Using {}", devices[i].label);
    const ExitStatus status = diagnose(options.command, {options, devices[i], *devices[i].open(), output, log, stop});
    if (status != ExitStatus::success) worst = status;
  };
  if (options.command == Command::bench) output.writeLine(benchHeader);
  if (options.command == Command::stress) {
    inParallel(devices.size(), diagnoseOne);
  } else {
    for (std::size_t i = 0; i < devices.size(); ++i) diagnoseOne(i);
  }
  return worst;
}

// A service may start before the driver of its GPU. OpenCL looks for drivers once in a process, so each further look
// is a restart, and the environment counts them.
constexpr const char* looksVariable = "TYTO_LOOKS_FOR_GPU";

unsigned looksForGpu() {
  const char* looks = std::getenv(looksVariable);
  return parseInteger<unsigned>(looks ? looks : "").value_or(0);
}

ExitStatus runWorkOrWantGpu(const Options& options, std::vector<ComputeDevice> devices, Console& output, Log& log,
                            const StopFlag& stop, bool& lookAgain) {
  constexpr unsigned mostLooksWithoutWait = 5, mostDoublings = 7;
  const DeviceChoice::By by = options.devices.by;
  if (!devices.front().gpu && (by == DeviceChoice::By::all || (by == DeviceChoice::By::best && options.wait))) {
    const std::chrono::seconds pause{2 << std::min(looksForGpu(), mostDoublings)};
    for (ComputeDevice& device : devices) device.standsInUntil = std::chrono::steady_clock::now() + pause;
  }
  try {
    return runWork(options, devices, output, log, stop);
  } catch (const GpuWanted&) {
    lookAgain = canRestart && (options.wait || looksForGpu() < mostLooksWithoutWait);
    if (!lookAgain) throw;
    log.write("Looking for a GPU again");
    return ExitStatus::device;
  }
}

// Work logs to standard output and gpuowl.log. The other commands keep standard output for their findings.
ExitStatus runOnDevices(const Options& options, const StopFlag& stop, bool& lookAgain) {
  const bool works = options.command == Command::work || options.command == Command::task;
  Console output{stdout, options.progressBar, &stop}, messages{stderr, false, &stop};
  const WorkPlace place = works ? workPlace(options, options.folder, "") : WorkPlace{};
  ConsoleLog log{works ? output : messages, place.logFile, options.computer, place.prpllNames};
  try {
    log.write(programVersion());
    for (const std::string& notice : options.notices) log.write(notice);
    if (works) validatePm1Job(Pm1Request{}.job(3, options));
    const auto devices = selectDevices(options, log, stop);
    if (works) return runWorkOrWantGpu(options, devices, output, log, stop, lookAgain);
    if (options.command != Command::bench || !options.json) return diagnoseAll(options, devices, output, log, stop);
    JsonTable table{stdout, "benchmarks", stop};
    return diagnoseAll(options, devices, table, log, stop);
  } catch (const std::exception& error) {
    return reportFailure(error, log);
  }
}

ExitStatus runRestartably(const Options& options, std::vector<std::string> arguments, const StopFlag& stop) {
  const Stopwatch watch;
  bool lookAgain = false;
  const ExitStatus status = runOnDevices(options, stop, lookAgain);
  if (!lookAgain) return status;
  if (stop.requested()) return ExitStatus::success;
  if (const auto limit = options.limits.seconds) {
    std::erase_if(arguments, [](const std::string& word) { return word.starts_with("-timeLimit="); });
    arguments.push_back(fmt::format("-timeLimit={:.3f}s", std::max(1.0, *limit - watch.seconds())));
  }
  restartProgram(arguments, looksVariable, std::to_string(looksForGpu() + 1));
  return status;
}

ExitStatus writeReport(Options options, const StopFlag& stop) {
  Transcript transcript{stop};
  if (options.devices.by == DeviceChoice::By::best) options.devices.by = DeviceChoice::By::all;
  const auto devicesFor = [&](Command command) {
    options.command = command;
    return selectDevices(options, transcript, stop);
  };
  const ReportSubjects subjects{std::string{programVersion()}, describeDevices(), devicesFor(Command::selfTest),
                                devicesFor(Command::bench)};
  return runReport(options, subjects, transcript, stop);
}

}  // namespace

ExitStatus runCommandLine(const std::vector<std::string>& arguments, const StopFlag& stop) {
  try {
    const Options options = readOptions(arguments);
    if (options.command == Command::help) return printText(stdout, helpText(), stop);
    if (options.command == Command::version) return printText(stdout, fmt::format("{}\n", programVersion()), stop);
    if (options.command == Command::status) return showStatus(options, options.page, options.json, stop);
    if (options.command == Command::report) return writeReport(options, stop);
    if (options.command == Command::order) return runOrder(options, stop);
    return runRestartably(options, arguments, stop);
  } catch (const std::exception& error) {
    return printText(stderr, fmt::format("tyto: {}\n", error.what()), stop, exitStatusOf(error));
  }
}

}  // namespace tyto
