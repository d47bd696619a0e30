#include "transform/programs.h"

#include <cmath>
#include <future>

namespace tyto {
namespace {

std::string fileOf(Source source) {
  switch (source) {
    case Source::words:
      return "passes/words.cl";
    case Source::carry:
    case Source::quickCarry:
      return "passes/carry_fused.cl";
    case Source::tail:
    case Source::quickTail:
      return "passes/tail_fused.cl";
    case Source::many:
      return "passes/square_many.cl";
    default:
      return "passes/transpose.cl";
  }
}

bool hasTile(Source source) { return source != Source::words && source != Source::middle; }

}  // namespace

Programs::Programs(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables)
    : device_{device}, plan_{plan}, exponent_{exponent}, workload_{workload}, tables_{std::move(tables)} {
  tables_.contents = {};
  // A turn takes about a microsecond on a GPU. On a CPU it takes nanoseconds, and the system may pause a group.
  tables_.defines.set("SPIN_LIMIT", device.info().gpu ? "0x200000u" : "0x80000000u");
  tables_.defines.set("CAPABILITY", device.info().nvidiaCapability);
  tables_.defines.set("COMPUTE_UNITS", device.info().computeUnits);
}

std::string Programs::options(Source source, std::size_t middle) const {
  Defines defines = source == Source::middle ? tables_.middleDefines.at(middle) : tables_.defines;
  const bool quick = source == Source::quickCarry || source == Source::quickTail || source == Source::many;
  const bool triples = !quick || workload_ == Workload::squareAndTriple;
  const bool subtracts = !quick || workload_ == Workload::squareLessTwo;
  const double bitsPerWord = 1.0 * exponent_ / plan_.words();
  const double carry = carryBits(bitsPerWord, plan_.words()) + (triples ? std::log2(3) : 0);
  defines.set("ONLY_SQUARES", quick);
  defines.set("TRIPLES", triples);
  defines.set("SUBTRACTS", subtracts);
  defines.set("WATCH", subtracts);  // a Lucas-Lehmer test has no Gerbicz check behind it
  // 32 bits hold eight standard deviations, and one word absorbs a carry whose rest is small beside a word.
  defines.set("CARRY_BITS", quick && carry + 3 <= 31 ? 32 : 64);
  defines.set("CARRY_DEPTH", quick && carry + 6 <= 2 * std::floor(bitsPerWord) ? 1 : 3);

  std::string text = defines.options() + "-cl-std=CL1.2 -w";
  if (plan_.ptx != 0 && hasTile(source)) text += fmt::format(" -cl-nv-maxrregcount={}", plan_.registers());
  return text;
}

Program Programs::program(Source source, std::size_t middle) {
  const std::pair key{source, middle};
  std::unique_lock lock{mutex_};
  if (programs_.contains(key)) return programs_[key];
  lock.unlock();
  Program built = device_.build(kernelSource(fileOf(source)), options(source, middle));
  lock.lock();
  return programs_[key] = built;
}

void Programs::buildAhead(bool onlyForRuns) {
  std::vector<std::future<Program>> builds;
  const auto start = [&](Source source, std::size_t middle = 0) {
    builds.push_back(std::async(std::launch::async, &Programs::program, this, source, middle));
  };
  if (workload_ != Workload::multiply && plan_.fusion == manyPerLaunch) start(Source::many);
  if (workload_ != Workload::multiply && plan_.fusion == fusedCarry)
    start(Source::quickCarry), start(Source::quickTail);
  if (!onlyForRuns || builds.empty()) start(Source::carry), start(Source::tail);
  if (!onlyForRuns) start(Source::words);
  for (std::size_t middle = 0; middle < plan_.middleRadices.size(); ++middle) start(Source::middle, middle);
  for (auto& build : builds) build.get();
}

Kernel& Programs::kernel(Source source, const std::string& entry, std::size_t middle) {
  Kernel& kernel = kernels_[{source, middle, entry}];
  if (!kernel) {
    const bool general = source == Source::carry || source == Source::tail;
    kernel = Kernel{program(source, middle), entry, general && hasQuickPasses() ? entry + " (general)" : entry,
                    hasTile(source) ? plan_.threads : smallGroup};
  }
  return kernel;
}

}  // namespace tyto
