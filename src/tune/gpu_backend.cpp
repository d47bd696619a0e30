// Until the transform is in place, every device is served by GMP.
#include "tune/gpu_backend.h"

#include "engine/gmp_engine.h"

namespace tyto {

std::unique_ptr<Backend> makeGpuBackend(std::shared_ptr<Device>, const GpuOptions&, Log& log, const StopFlag&) {
  log.write("This build has no transform yet and computes with GMP");
  return std::make_unique<GmpBackend>();
}

unsigned bestWorkerCount(const DeviceInfo&, std::uint32_t) { return 1; }

std::string describeTransforms() { return {}; }

}  // namespace tyto
