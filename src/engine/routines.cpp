#include "engine/routines.h"

#include <vector>

#include "engine/mersenne.h"

namespace tyto {
namespace {

// x, x^3, ..., x^(2^width - 1).
std::vector<Multiplier> oddPowers(Engine& engine, const Residue& x, unsigned width) {
  std::vector<Multiplier> table;
  table.push_back(engine.prepare(x));
  Residue next = engine.clone(x);
  engine.square(next, 1);
  const Multiplier square = width > 2 ? engine.prepare(next) : nullptr;
  while (table.size() < std::size_t{1} << (width - 1)) {
    engine.multiply(next, table.size() == 1 ? table.front() : square);
    table.push_back(engine.prepare(next));
  }
  return table;
}

}  // namespace

void multiplyBy(Engine& engine, Residue& x, const Residue& y) { engine.multiply(x, engine.prepare(y)); }

void timesTwo(Engine& engine, Residue& x) { engine.add(x, engine.clone(x)); }

void power(Engine& engine, Residue& x, const mpz_class& exponent, const StopFlag* stop) {
  if (exponent == 0) {
    x = engine.load(1);
    return;
  }
  const auto bit = [&](std::uint64_t i) { return static_cast<unsigned>(mpz_tstbit(exponent.get_mpz_t(), i)); };
  const unsigned width = bitLength(exponent) <= 256 ? 2 : 4;
  const std::vector<Multiplier> table = oddPowers(engine, x, width);
  for (std::uint64_t left = bitLength(exponent) - 1; left > 0;) {
    if (stop) stop->throwIfRequested();
    // The longest run of the next bits that ends in a one; or a single zero.
    unsigned taken = bit(left - 1) ? static_cast<unsigned>(std::min<std::uint64_t>(width, left)) : 1;
    while (taken > 1 && !bit(left - taken)) --taken;
    unsigned window = 0;
    for (unsigned i = 0; i < taken; ++i) window = 2 * window + bit(--left);
    engine.square(x, taken);
    if (window != 0) engine.multiply(x, table[window / 2]);
  }
}

void power(Engine& engine, Residue& x, std::uint64_t exponent, const StopFlag* stop) {
  power(engine, x, fromUint64(exponent), stop);
}

bool provablyEqual(Engine& engine, Residue x, const Residue& y) {
  if (!engine.equalAndNonZero(x, y)) return false;
  engine.add(x, y);
  return !engine.equalAndNonZero(x, y);
}

}  // namespace tyto
