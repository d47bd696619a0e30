// Waiting for a device by polling, because a driver's own waits may spin and never time out.
#pragma once

#include <chrono>
#include <optional>

#include "opencl/handles.h"

namespace tyto {

using Instant = std::chrono::steady_clock::time_point;

struct WaitResult {
  cl_int status = CL_SUCCESS;
  std::optional<Instant> lastSeenUnfinished;
};

// Waits for a flushed command; the device is expected to have work until `busyUntil`.
// When nothing happens for too long, marks the device as hung and throws DeviceError.
// The wait for an `expendable` command throws Interrupted on a stop request.
WaitResult waitForEvent(DeviceContext& device, const cl::Event& event, Instant busyUntil, bool expendable = false);

// Throws DeviceError once the device has been marked as hung.
void requireAnswering(const DeviceContext& device);

}  // namespace tyto
