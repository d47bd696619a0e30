#include "engine/gmp_engine.h"

#include <utility>

#include "engine/mersenne.h"

namespace tyto {
namespace {

// Always reduced.
struct GmpValue : ResidueStorage, MultiplierStorage {
  explicit GmpValue(mpz_class initial) : value{std::move(initial)} {}
  mpz_class value;
};

template <typename Handle>
mpz_class& valueOf(const Handle& handle) {
  return static_cast<GmpValue&>(*handle).value;
}

}  // namespace

mpz_class GmpEngine::reduced(mpz_class x) const { return reduce(std::move(x), exponent_); }

Residue GmpEngine::load(const mpz_class& value) { return std::make_unique<GmpValue>(reduced(value)); }

mpz_class GmpEngine::read(const Residue& x) { return valueOf(x); }

std::uint64_t GmpEngine::window64(const Residue& x, std::uint32_t first) {
  return tyto::window64(valueOf(x), first, exponent_);
}

bool GmpEngine::equalAndNonZero(const Residue& x, const Residue& y) {
  return valueOf(x) != 0 && valueOf(x) == valueOf(y);
}

Residue GmpEngine::clone(const Residue& x) { return std::make_unique<GmpValue>(valueOf(x)); }

void GmpEngine::square(Residue& x, std::uint64_t count) {
  for (mpz_class& value = valueOf(x); count > 0; --count) value = reduced(value * value);
}

void GmpEngine::squareAndTriple(Residue& x, std::uint64_t count, const mpz_class& bits) {
  for (mpz_class& value = valueOf(x); count > 0; --count) {
    value = reduced(value * value);
    if (mpz_tstbit(bits.get_mpz_t(), count - 1)) value = reduced(3 * value);
  }
}

void GmpEngine::squareLessTwo(Residue& x, std::uint64_t count, std::uint32_t shift) {
  for (mpz_class& value = valueOf(x); count > 0; --count) {
    shift = static_cast<std::uint32_t>(std::uint64_t{2} * shift % exponent_);
    value = reduced(value * value - (mpz_class{2} << shift));
  }
}

void GmpEngine::add(Residue& x, const Residue& y) { valueOf(x) = reduced(valueOf(x) + valueOf(y)); }

void GmpEngine::subtract(Residue& x, const Residue& y) { valueOf(x) = reduced(valueOf(x) - valueOf(y)); }

Multiplier GmpEngine::prepare(const Residue& y) { return std::make_unique<GmpValue>(valueOf(y)); }

void GmpEngine::multiply(Residue& x, const Multiplier& y) { valueOf(x) = reduced(valueOf(x) * valueOf(y)); }

}  // namespace tyto
