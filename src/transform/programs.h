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

// The general passes take their mode at run time and watch for errors. The quick ones serve runs of squarings.
enum class Source { words, carry, tail, quickCarry, quickTail, many, middle };

class Programs {
public:
  Programs(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables);

  // Whether runs of squarings have kernels of their own. On a CPU they would gain less than they take to build.
  bool hasQuickPasses() const { return plan_.fusion != waitFree; }

  // Builds side by side all that a task needs, or only what a run of squarings does.
  void buildAhead(bool onlyForRuns);

  Kernel& kernel(Source source, const std::string& entry, std::size_t middle = 0);

  // The options that all kernels of this plan share, for further ones.
  const Defines& defines() const { return tables_.defines; }

private:
  Program program(Source source, std::size_t middle);
  std::string options(Source source, std::size_t middle) const;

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
