// Times a plan's run of squarings. Only the kernels of the run are built, so they work on noise and nothing is checked.
#pragma once

#include "transform/transform.h"

namespace tyto {

class Trial {
public:
  // Builds the kernels and leaves the device idle, so that many trials can be prepared side by side.
  Trial(Device& device, const Plan& plan, std::uint32_t exponent);

  const Plan& plan() const { return transform_.plan(); }
  void setStagger(std::uint32_t nanoseconds) { transform_.setStagger(nanoseconds); }

  // Takes about `seconds`. Infinite if a group timed out.
  double secondsPerSquaring(double seconds);

private:
  Transform transform_;
};

}  // namespace tyto
