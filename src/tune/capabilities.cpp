#include "tune/capabilities.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "opencl/queue.h"
#include "support/stopwatch.h"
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

// NVIDIA's are known by the chip, which no other load on the device can disturb.
double nvidiaFp64Lanes(unsigned capability) {
  if (capability == 90 || capability == 100) return 64;
  if (capability == 60 || capability == 70 || capability == 80) return 32;
  return capability < 70 ? 4 : 2;
}

// By comparison with FP32, of which a compute unit has about 64 lanes: another program on the device slows both.
double probeFp64Lanes(Device& device) {
  const Program program = buildProbe(device, 16, false);
  std::array kernels{Kernel{program, "probeFp32", "probe", probeThreads},
                     Kernel{program, "probeFp64", "probe", probeThreads}};
  const Buffer buffer = device.allocate(4);
  Queue queue{device, false};
  std::array<double, 2> rates{};
  for (std::size_t i = 0; i < 6; ++i) {
    double seconds = 0;
    for (std::uint32_t rounds = 64; seconds < 0.025 && rounds < 1 << 24; rounds *= 2) {
      const Stopwatch watch;
      queue.launch(kernels[i % 2], 32 * std::size_t{device.info().computeUnits}, {buffer, rounds}, 0);
      queue.finish();
      seconds = watch.seconds();
      rates[i % 2] = std::max(rates[i % 2], rounds / seconds);
    }
  }
  return std::min(64.0, std::exp2(std::round(std::log2(64 * rates[1] / rates[0]))));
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
  if (info.fp64) {
    found.fp64Lanes = info.nvidiaCapability != 0 ? nvidiaFp64Lanes(info.nvidiaCapability)
                                                 : remembered("fp64", [&] { return probeFp64Lanes(device); });
  }
  return found;
}

}  // namespace tyto
