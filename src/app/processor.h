// Something that computes: an OpenCL device or the host's GMP. The one place that pairs the two with a Backend.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/options.h"
#include "engine/backend.h"

namespace tyto {

struct Processor {
  std::string label;  // as the list of devices, the log and -status name it
  std::string name = {}, uid = {};
  bool gpu = false;
  std::function<std::shared_ptr<Backend>()> open = {};  // each call starts afresh; throws DeviceError
  std::function<unsigned(std::uint32_t exponent)> bestWorkers = [](std::uint32_t) { return 1U; };
};

// Never empty. Throws InputError if a device that the options name does not exist.
std::vector<Processor> selectProcessors(const Options& options, Log& log, const StopFlag& stop);

std::string describeDevices();

}  // namespace tyto
