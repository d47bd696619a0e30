#include "tune/capabilities.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "opencl/queue.h"
#include "support/text.h"
#include "transform/kernel_source.h"

namespace tyto {
namespace {

constexpr std::uint32_t probeThreads = 64, mostLocalKib = 227;

Program buildProbe(Device& device, std::uint32_t localKib, bool ptx) {
  Defines defines;
  defines.set("THREADS", probeThreads);
  defines.set("LOCAL_WORDS", localKib * 256 - 16);
  defines.set("PTX", ptx);
  defines.set("KEEP", device.info().nvidiaCapability >= 80);
  defines.set("CAPABILITY", device.info().nvidiaCapability);
  defines.set("FP64_RATE", device.info().fp64);
  return device.build(kernelSource("passes/probe.cl"), defines.options());
}

bool probeWorks(Device& device, std::uint32_t localKib, bool ptx) {
  try {
    Kernel kernel{buildProbe(device, localKib, ptx), "probeLocal", "probe", probeThreads};
    std::array<std::uint32_t, probeThreads> results{};
    const Buffer buffer = device.allocate(sizeof results);
    Queue queue{device, false};
    queue.launch(kernel, 1, {buffer}, 0);
    queue.read(results.data(), buffer, sizeof results);
    return std::count(results.begin(), results.end(), 1) == probeThreads;
  } catch (const DeviceError&) {
    return false;
  }
}

// NVIDIA reports 48 KiB, yet allows static arrays up to what the chip has.
std::uint32_t probeLocalKib(Device& device, std::uint32_t reportedKib) {
  for (const std::uint32_t kib : {mostLocalKib, 163U, 99U, 96U, 64U}) {
    if (kib > reportedKib && device.info().nvidiaCapability != 0 && probeWorks(device, kib, false)) return kib;
  }
  return reportedKib;
}

double probeFp64Lanes(Device& device, double gigahertz) {
  const std::size_t groups = 32 * std::size_t{device.info().computeUnits};
  Kernel kernel{buildProbe(device, 16, false), "probeFp64", "probe", probeThreads};
  const Buffer buffer = device.allocate(8);
  Queue queue{device, false};
  double best = 0, seconds = 0;
  for (std::uint32_t rounds = 64; seconds < 0.01 && rounds < 1 << 24; rounds *= 2) {
    const auto start = std::chrono::steady_clock::now();
    queue.launch(kernel, groups, {buffer, rounds}, 0);
    queue.finish();
    // The first launch may include the end of the build.
    seconds = rounds == 64 ? 0 : std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
    if (seconds > 0) best = std::max(best, 32.0 * probeThreads * 8 * rounds / (seconds * gigahertz * 1e9));
  }
  return std::exp2(std::round(std::log2(best) + 0.2));
}

}  // namespace

Capabilities findCapabilities(Device& device, Notebook& notebook) {
  const DeviceInfo& info = device.info();
  const auto reportedKib = static_cast<std::uint32_t>(std::min<std::uint64_t>(info.localBytes / 1024, mostLocalKib));
  Capabilities found{.gpu = info.gpu,
                     .computeUnits = std::max(info.computeUnits, 1U),
                     .gigahertz = std::max(info.megahertz, 300U) / 1000.0,
                     .maxThreads = static_cast<std::uint32_t>(std::min<std::size_t>(info.maxGroupSize, 1024)),
                     .maxBufferBytes = info.maxBufferBytes,
                     .localBytes = reportedKib * 1024,
                     .fp64Lanes = info.fp64 ? 64.0 : 0};
  if (!info.gpu) return found;

  const auto remembered = [&](const std::string& key, const auto& probe) {
    for (const std::string& value : notebook.find(key)) {
      if (const auto number = parseReal(value)) return *number;
    }
    const double number = probe();
    notebook.add(key, fmt::to_string(number));
    return number;
  };
  found.localBytes =
      1024 * static_cast<std::uint32_t>(remembered("local", [&] { return probeLocalKib(device, reportedKib); }));
  if (info.nvidiaCapability >= 70 && remembered("ptx", [&] { return probeWorks(device, 16, true); }) != 0) {
    found.ptx = info.nvidiaCapability;
  }
  if (info.fp64) found.fp64Lanes = remembered("fp64", [&] { return probeFp64Lanes(device, found.gigahertz); });
  return found;
}

}  // namespace tyto
