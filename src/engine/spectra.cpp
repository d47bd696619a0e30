#include "engine/spectra.h"

#include <algorithm>

#include "engine/mersenne.h"

namespace tyto {

void Spectra::storeAndAdvance(std::uint32_t slot, Residue& term, Residue& ratio, const Multiplier& growth) {
  store(slot, term);
  engine_.multiply(term, engine_.prepare(ratio));
  engine_.multiply(ratio, growth);
}

void Spectra::multiplyBySlot(Residue& x, std::uint32_t slot) { engine_.multiply(x, engine_.prepare(load(slot))); }

namespace {

class HostSpectra final : public Spectra {
public:
  HostSpectra(Engine& engine, const mpz_class& modulus)
      : Spectra(engine), modulus_(modulus), fieldLimbs_(2 * mpz_size(modulus.get_mpz_t()) + 1) {}

  std::uint64_t bytesPerSlot() const override { return fieldLimbs_ * sizeof(mp_limb_t); }

  // GMP cannot be interrupted, so the packed integers are kept to what it multiplies in about a second.
  std::vector<std::uint32_t> lengths() const override {
    const std::uint64_t longest = std::clamp<std::uint64_t>((8 << 20) / bytesPerSlot(), 5, 1 << 14);
    std::vector<std::uint32_t> result;
    for (std::uint32_t length = 4; length <= longest; length += 1 + length / 8) result.push_back(length);
    return result;
  }

  double crossCost(std::uint32_t length) const override { return 5.0 * length; }

  void allocate(std::uint32_t slots) override { slots_.assign(slots, 0); }
  void store(std::uint32_t slot, const Residue& x) override { slots_.at(slot) = engine().read(x); }
  Residue load(std::uint32_t slot) override { return engine().load(slots_.at(slot)); }

  void cross(const Convolution& convolution) override {
    const mpz_class product = pack(convolution, convolution.left) * pack(convolution, convolution.right);
    const std::size_t length = convolution.output.size();
    for (std::size_t k = 0; k < length; ++k) {
      if (convolution.output[k] == Convolution::none) continue;
      slot(convolution, convolution.output[k]) = (field(product, k) + field(product, k + length)) % modulus_;
    }
  }

private:
  mpz_class& slot(const Convolution& convolution, std::uint32_t entry) {
    const std::size_t length = convolution.output.size();
    return slots_.at(entry < length ? (entry + convolution.rotation) % length : entry);
  }

  mpz_class pack(const Convolution& convolution, const std::vector<std::uint32_t>& map) {
    mpz_class packed;
    const std::size_t size = map.size() * fieldLimbs_;
    mp_limb_t* const limbs = mpz_limbs_write(packed.get_mpz_t(), size);
    std::fill_n(limbs, size, 0);
    for (std::size_t i = 0; i < map.size(); ++i) {
      if (map[i] == Convolution::none) continue;
      const mpz_srcptr value = slot(convolution, map[i]).get_mpz_t();
      std::copy_n(mpz_limbs_read(value), mpz_size(value), limbs + i * fieldLimbs_);
    }
    mpz_limbs_finish(packed.get_mpz_t(), size);
    return packed;
  }

  mpz_class field(const mpz_class& packed, std::size_t index) const {
    const std::size_t size = mpz_size(packed.get_mpz_t());
    const std::size_t first = std::min(size, index * fieldLimbs_);
    mpz_class value;
    mpz_import(value.get_mpz_t(), std::min(fieldLimbs_, size - first), -1, sizeof(mp_limb_t), 0, 0,
               mpz_limbs_read(packed.get_mpz_t()) + first);
    return value;
  }

  const mpz_class modulus_;
  const std::size_t fieldLimbs_;  // room for a sum of products
  std::vector<mpz_class> slots_;
};

}  // namespace

std::unique_ptr<Spectra> makeHostSpectra(Engine& engine, const mpz_class& modulus) {
  return std::make_unique<HostSpectra>(engine, modulus);
}

std::unique_ptr<Spectra> Engine::spectra() { return makeHostSpectra(*this, mersenne(exponent())); }

}  // namespace tyto
