// An opened device with a small kernel, for the tests of this folder.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <vector>

#include "helpers/recording_log.h"
#include "opencl/device_list.h"
#include "opencl/queue.h"

namespace tyto {

inline const std::string addSource = R"(
  __kernel void add(__global ulong* x, uint low, ulong high) { x[get_global_id(0)] += low + high + 0; })";

struct TestDevice {
  static constexpr std::size_t groupSize = 4, words = 2 * groupSize, bytes = words * sizeof(std::uint64_t);

  explicit TestDevice(const DeviceOptions& options = {})
      : device{deviceByIndex(listDevices(), 0), options, log, stop} {}

  Kernel addKernel() { return {device.build(addSource, ""), "add", "adder", groupSize}; }

  RecordingLog log;
  StopFlag stop;
  Device device;
};

inline void launchAdd(Queue& queue, Kernel& kernel, const Buffer& buffer, std::uint32_t low, std::uint64_t high = 0) {
  queue.launch(kernel, TestDevice::words / TestDevice::groupSize, {buffer, low, high}, 2 * TestDevice::bytes);
}

inline std::vector<std::uint64_t> readWords(Queue& queue, const Buffer& buffer) {
  std::vector<std::uint64_t> words(TestDevice::words);
  queue.read(words.data(), buffer, TestDevice::bytes);
  return words;
}

}  // namespace tyto
