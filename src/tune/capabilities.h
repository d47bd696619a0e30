// What plans may ask of a device, found by building and running small kernels.
#pragma once

#include <cstdint>

#include "opencl/device.h"
#include "tune/notebook.h"

namespace tyto {

struct Capabilities {
  bool gpu = false;
  unsigned computeUnits = 1;
  double gigahertz = 1;
  std::uint32_t maxThreads = 0;
  std::uint64_t maxBufferBytes = 0;
  std::uint32_t localBytes = 0;  // for one group
  unsigned ptx = 0;              // the NVIDIA compute capability, if inline PTX works
  double fp64Lanes = 0;          // multiply-adds per cycle and compute unit; 0 without FP64
};

// Probes a device the first time, and reads the notebook from then on.
Capabilities findCapabilities(Device& device, Notebook& notebook);

}  // namespace tyto
