// Times a plan's run of squarings. Only the kernels of the run are built, so they work on noise and nothing is checked.
#pragma once

#include <deque>

#include "transform/transform.h"

namespace tyto {

class Trial {
public:
  // Builds the kernels and leaves the device idle, so that many trials can be prepared side by side.
  // It has `sharers` transforms, which run at once.
  Trial(Device& device, const Plan& plan, std::uint32_t exponent, unsigned sharers);

  const Plan& plan() const { return transforms_.front().plan(); }
  void setStagger(std::uint32_t nanoseconds);

  // Of each transform. Takes about `seconds`. Infinite if a group timed out.
  double secondsPerSquaring(double seconds);

private:
  std::deque<Transform> transforms_;
};

}  // namespace tyto
