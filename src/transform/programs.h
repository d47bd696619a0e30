// Builds the kernels of one plan and exponent, each when it is first needed.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "engine/backend.h"
#include "opencl/queue.h"
#include "transform/plan.h"
#include "transform/tables.h"

namespace tyto {

// The general passes take their mode at run time and watch for errors. The quick ones serve runs of squarings,
// and the fixed tails runs of multiplications. The variant of a fixed tail is its mode, and of a middle pass its rank.
enum class Source { words, carry, tail, quickCarry, quickTail, fixedTail, many, middle };
constexpr std::size_t ofSum = 1;  // the variant of the quick carry for a sum of products

// As in kernels/passes/tail_job.cl.
enum TailMode : std::uint32_t {
  fromSpectrum = 1,
  toSpectrum = 2,
  toProduct = 4,
  squares = 8,
  multiplies = 16,
  timesPartner = 32
};

struct ProgramText {
  std::string code, options;
};

class Programs {
public:
  Programs(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables);

  // Whether runs of squarings have kernels of their own. On a CPU they would gain less than they take to build.
  bool hasQuickPasses() const { return plan_.fusion != waitFree; }
  // Whether runs of multiplications have: a quick carry, and a fixed tail for each of their modes.
  bool multipliesQuickly() const { return hasQuickPasses() && workload_ == Workload::multiply; }
  bool hasFixedTail(std::uint32_t mode) const;

  // Builds side by side all that a task needs, or only what a run of squarings does.
  void buildAhead(bool onlyForRuns);

  Kernel& kernel(Source source, const std::string& entry, std::size_t variant = 0);
  ProgramText text(Source source, std::size_t variant = 0) const;

private:
  void defineWords(Defines& defines, bool quick, bool sum) const;
  Program program(Source source, std::size_t variant);

  Device& device_;
  Plan plan_;
  std::uint32_t exponent_;
  Workload workload_;
  Tables tables_;
  std::mutex mutex_;
  std::map<std::pair<Source, std::size_t>, Program> programs_;
  std::map<std::tuple<Source, std::size_t, std::string>, Kernel> kernels_;
};

}  // namespace tyto
