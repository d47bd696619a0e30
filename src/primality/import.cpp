#include "primality/import.h"

#include <bit>
#include <optional>

#include "engine/mersenne.h"
#include "engine/routines.h"
#include "primality/gerbicz.h"
#include "support/files.h"

namespace tyto {
namespace {

// x = 3 * d^(2^L - 1) for the product d; nothing if x then fails the identity d * x = 3 * d^(2^L).
std::optional<mpz_class> valueFromProduct(Engine& engine, Pacer& pacer, const PeerSave& save) {
  const auto square = [&](Residue& x, std::uint64_t count) {
    if (!pacer.runAside(count, [&](std::uint64_t steps) { engine.square(x, steps); })) throw Interrupted{};
  };
  const Residue product = engine.load(save.value);
  Residue x = engine.clone(product);
  for (int bit = static_cast<int>(std::bit_width(save.block)) - 2; bit >= 0; --bit) {
    // x = d^(2^n - 1), where n is the bits of L above this one.
    const Multiplier lowHalf = engine.prepare(x);
    square(x, save.block >> (bit + 1));
    engine.multiply(x, lowHalf);
    if ((save.block >> bit) & 1) {
      square(x, 1);
      multiplyBy(engine, x, product);
    }
  }
  multiplyBy(engine, x, engine.load(3));
  mpz_class value = readAndReload(engine, x);

  multiplyBy(engine, x, engine.load(save.value));
  Residue expected = engine.load(save.value);
  square(expected, save.block);
  multiplyBy(engine, expected, engine.load(3));
  if (!provablyEqual(engine, std::move(x), expected)) return {};
  return value;
}

}  // namespace

std::vector<std::filesystem::path> unnumberedPrpSaves(const std::filesystem::path& folder, std::uint32_t exponent) {
  const std::filesystem::path stem = folder / std::to_string(exponent) / std::to_string(exponent);
  return {withSuffix(stem, "-unverified.prp"), withSuffix(stem, ".owl"), withSuffix(stem, "-old.owl")};
}

std::vector<std::filesystem::path> unnumberedLucasLehmerSaves(const std::filesystem::path& folder,
                                                              std::uint32_t exponent) {
  const std::filesystem::path stem = folder / std::to_string(exponent) / std::to_string(exponent);
  return {withSuffix(stem, ".ll.owl"), withSuffix(stem, "-old.ll.owl")};
}

NumberedFiles numberPeerSaves(const std::vector<std::filesystem::path>& files) {
  NumberedFiles numbered;
  for (const std::filesystem::path& file : files) {
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored)) numbered.emplace(peerSaveIteration(readFilePart(file, 0, 1024)), file);
  }
  return numbered;
}

SquaringState importPrpState(const TaskContext& context, Recovery& recovery, const PeerSave& save) {
  const std::uint32_t exponent = recovery.engine().exponent();
  Pacer pacer{context, Phase::prp, exponent, exponent, save.iteration};
  std::optional<mpz_class> value;
  while (!(value = valueFromProduct(recovery.engine(), pacer, save))) {
    context.log.print("{} the device failed a check while importing a savefile; trying again", exponent);
    recovery.failed(save.iteration, recovery.engine().health());
  }
  if (low64(*value) != save.res64) throw DamagedFile{"it fails its Gerbicz check"};
  return {.checked = {save.iteration, std::move(*value)},
          .block = save.block,
          .errors = save.errors,
          .seconds = save.seconds};
}

}  // namespace tyto
