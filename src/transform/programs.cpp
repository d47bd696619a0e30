#include "transform/programs.h"

#include <cmath>
#include <future>

namespace tyto {
namespace {

// The three of each point of P-1's stage 2.
const std::map<std::uint32_t, const char*> fixedTailNames{{timesPartner | toSpectrum | multiplies | toProduct, "terms"},
                                                          {fromSpectrum | toProduct, "from spectrum"},
                                                          {timesPartner | toProduct, "product"}};

std::string fileOf(Source source) {
  switch (source) {
    case Source::words:
      return "passes/words.cl";
    case Source::carry:
    case Source::quickCarry:
      return "passes/carry_fused.cl";
    case Source::tail:
    case Source::quickTail:
    case Source::fixedTail:
      return "passes/tail_fused.cl";
    case Source::many:
      return "passes/square_many.cl";
    default:
      return "passes/transpose.cl";
  }
}

bool hasTile(Source source) { return source != Source::words && source != Source::middle; }

// The others know nothing of the exponent or the workload, so that one cached build serves every task.
bool seesWords(Source source) {
  return source == Source::words || source == Source::carry || source == Source::quickCarry || source == Source::many;
}

}  // namespace

Programs::Programs(Device& device, const Plan& plan, std::uint32_t exponent, Workload workload, Tables tables)
    : device_{device}, plan_{plan}, exponent_{exponent}, workload_{workload}, tables_{std::move(tables)} {
  tables_.contents = {};
  // A turn takes about a microsecond on a GPU. On a CPU it takes nanoseconds, and the system may pause a group.
  tables_.defines.set("SPIN_LIMIT", device.info().gpu ? "0x200000u" : "0x80000000u");
  tables_.defines.set("CAPABILITY", device.info().nvidiaCapability);
  tables_.defines.set("COMPUTE_UNITS", device.info().computeUnits);
}

void Programs::defineWords(Defines& defines, bool quick, bool sum) const {
  const bool triples = !quick || workload_ == Workload::squareAndTriple;
  const bool subtracts = !quick || workload_ == Workload::squareLessTwo;
  const double bitsPerWord = 1.0 * exponent_ / plan_.words();
  const double carry = carryBits(bitsPerWord, plan_.words());
  defines.setUnsigned("EXPONENT", exponent_);
  defines.set("WEIGHTS", tables_.weights);
  defines.set("TRIPLES", triples);
  defines.set("SUBTRACTS", subtracts);
  // Neither a Lucas-Lehmer test nor a sum of products has a Gerbicz check behind it.
  defines.set("WATCH", subtracts || workload_ == Workload::multiply);
  const bool oneProduct = quick && !sum;  // a sum of many has longer carries
  // 32 bits hold eight standard deviations, and one word absorbs a carry whose rest is small beside a word.
  const bool shortCarries = oneProduct && carry + 3 <= 31;
  const double restBits = workload_ == Workload::multiply ? 4 : 6;
  defines.set("CARRY_BITS", shortCarries ? 32 : 64);
  defines.set("LATE_TRIPLE", shortCarries && triples && carry + std::log2(3) + 3 > 31);
  defines.set("CARRY_DEPTH", oneProduct && carry + restBits <= 2 * std::floor(bitsPerWord) ? 1 : 3);
}

ProgramText Programs::text(Source source, std::size_t variant) const {
  Defines defines = source == Source::middle ? tables_.middleDefines.at(variant) : tables_.defines;
  const bool quick = source == Source::quickCarry || source == Source::quickTail || source == Source::many;
  defines.set("ONLY_SQUARES", quick);
  defines.set("FIXED_MODE", source == Source::fixedTail ? variant : 0);
  const std::size_t inner = plan_.tailRadices.size() - 1;
  defines.set("KEPT_ELEMS", plan_.tail().held(inner) * plan_.tail().rounds(inner, plan_.threads, plan_.warpTeams >= 2));
  if (source == Source::tail || source == Source::fixedTail) defines.set("AHEAD", 0);  // their operands fill the cache
  if (seesWords(source)) defineWords(defines, quick, variant == ofSum);
  return {kernelSource(fileOf(source)), defines.options(plan_.ptx != 0 && hasTile(source) ? plan_.registers() : 0)};
}

Program Programs::program(Source source, std::size_t variant) {
  const std::pair key{source, variant};
  std::unique_lock lock{mutex_};
  if (programs_.contains(key)) return programs_[key];
  lock.unlock();
  const auto [code, options] = text(source, variant);
  Program built = device_.build(code, options);
  lock.lock();
  return programs_[key] = built;
}

bool Programs::hasFixedTail(std::uint32_t mode) const {
  return (mode & timesPartner) != 0 || (multipliesQuickly() && fixedTailNames.contains(mode));
}

void Programs::buildAhead(bool onlyForRuns) {
  std::vector<std::future<Program>> builds;
  const auto start = [&](Source source, std::size_t variant = 0) {
    builds.push_back(std::async(std::launch::async, &Programs::program, this, source, variant));
  };
  if (workload_ != Workload::multiply && plan_.fusion == manyPerLaunch) start(Source::many);
  if (workload_ != Workload::multiply && plan_.fusion == fusedCarry)
    start(Source::quickCarry), start(Source::quickTail);
  if (multipliesQuickly()) start(Source::quickCarry), start(Source::quickCarry, ofSum);
  for (const auto& fixed : fixedTailNames) {
    if (multipliesQuickly()) start(Source::fixedTail, fixed.first);
  }
  if (!onlyForRuns || builds.empty()) start(Source::carry), start(Source::tail);
  if (!onlyForRuns) start(Source::words);
  for (std::size_t middle = 0; middle < plan_.middleRadices.size(); ++middle) start(Source::middle, middle);
  for (auto& build : builds) build.get();
}

Kernel& Programs::kernel(Source source, const std::string& entry, std::size_t variant) {
  Kernel& kernel = kernels_[{source, variant, entry}];
  if (!kernel) {
    const bool general = source == Source::carry || source == Source::tail;
    std::string label = general && hasQuickPasses() ? entry + " (general)" : entry;
    if (source == Source::fixedTail) label += fmt::format(" ({})", fixedTailNames.at(variant));
    if (source == Source::quickCarry && variant == ofSum) label += " (sum)";
    kernel = Kernel{program(source, variant), entry, label, hasTile(source) ? plan_.threads : smallGroup};
  }
  return kernel;
}

}  // namespace tyto
