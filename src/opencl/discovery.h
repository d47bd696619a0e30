// Asks the drivers what devices they have.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "opencl/api.h"
#include "opencl/device.h"

namespace tyto {

struct FoundDevice {
  DeviceInfo info;
  cl::Device device;
};

// In the order of DeviceInfo::index. A platform that fails to answer is left out.
std::vector<FoundDevice> discoverDevices();

std::optional<std::uint64_t> queryFreeBytes(const cl::Device& device);

}  // namespace tyto
