// Zeroing device memory.
#pragma once

#include "opencl/api.h"

namespace tyto {

// Drivers fill whole words faster than bytes.
inline cl_int enqueueZeros(const cl::CommandQueue& queue, const cl::Buffer& buffer, std::size_t bytes,
                           cl::Event* event) {
  return bytes % sizeof(cl_uint) == 0 ? queue.enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes, nullptr, event)
                                      : queue.enqueueFillBuffer(buffer, cl_uchar{0}, 0, bytes, nullptr, event);
}

}  // namespace tyto
