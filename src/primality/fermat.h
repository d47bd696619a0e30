// What x(p) = 3^(2^p) mod M says about M, or about its cofactor.
#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <vector>

#include "primality/recovery.h"

namespace tyto {

// Throws InputError unless each factor is above 1 and their product is a proper divisor of M.
void checkKnownFactors(std::uint32_t exponent, const std::vector<mpz_class>& factors);

struct FermatOutcome {
  mpz_class residue;  // 3^(M - 1) mod M
  bool probablePrime = false;
};

// The factors must have passed checkKnownFactors. Throws Interrupted on a stop request.
FermatOutcome judgeFermat(const TaskContext& context, Recovery& recovery, mpz_class last,
                          const std::vector<mpz_class>& knownFactors);

}  // namespace tyto
