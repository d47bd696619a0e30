// The twiddles and weights of a plan for one exponent, and the `-D` options that every one of its kernels takes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "transform/kernel_source.h"
#include "transform/plan.h"

namespace tyto {

struct Tables {
  std::vector<std::uint64_t> contents;
  Defines defines;                     // the same for every exponent
  std::string weights;                 // for WEIGHT_LIST in kernels/passes/carry_job.cl
  std::vector<Defines> middleDefines;  // all the options of each middle pass
};

constexpr std::uint32_t smallGroup = 128;  // the group size of the kernels that have no tile

Tables makeTables(const Plan& plan, std::uint32_t exponent);

}  // namespace tyto
