// Operations that every engine gets from the few that it implements.
#pragma once

#include <cstdint>

#include "engine/engine.h"
#include "support/stop.h"

namespace tyto {

// x <- x * y.
void multiplyBy(Engine& engine, Residue& x, const Residue& y);

// x <- 2x.
void timesTwo(Engine& engine, Residue& x);

// x <- x^exponent, by sliding windows. Holds 2 multipliers for up to 256 bits of exponent and 8 beyond.
// Throws Interrupted between steps once `stop` is requested.
void power(Engine& engine, Residue& x, const mpz_class& exponent, const StopFlag* stop = nullptr);
void power(Engine& engine, Residue& x, std::uint64_t exponent, const StopFlag* stop = nullptr);

// Whether x = y != 0, by a comparison that is also seen to tell 2x from y: a device that repeats an old answer fails.
bool provablyEqual(Engine& engine, Residue x, const Residue& y);

}  // namespace tyto
