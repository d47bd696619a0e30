// What every pool of spectra must do, checked against plain GMP.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "engine/mersenne.h"
#include "engine/spectra.h"

namespace tyto {

class SpectraContract {
public:
  explicit SpectraContract(Spectra& spectra) : spectra_{spectra}, engine_{spectra.engine()} {}

  // The terms start as a multiplier's source and as plain words, and go on as products.
  void expectPointSteps() {
    spectra_.allocate(5);
    mpz_class term = randomValue(), ratio = randomValue(), product = randomValue();
    const mpz_class growth = term;
    Residue termThere = engine_.load(term), ratioThere = engine_.load(ratio), productThere = engine_.load(product);
    const Multiplier growthThere = engine_.prepare(termThere);
    spectra_.store(4, termThere);
    for (std::uint32_t slot = 0; slot < 4; ++slot) spectra_.storeAndAdvance(slot, termThere, ratioThere, growthThere);
    for (std::uint32_t slot = 0; slot < 4; ++slot) {
      spectra_.multiplyBySlot(productThere, slot);
      product = reduced(product * term);
      term = reduced(term * ratio);
      ratio = reduced(ratio * growth);
    }
    spectra_.store(0, termThere);
    EXPECT_TRUE(engine_.read(productThere) == product);
    EXPECT_TRUE(engine_.read(termThere) == term);
    EXPECT_TRUE(engine_.read(spectra_.load(0)) == term);
    EXPECT_TRUE(engine_.read(spectra_.load(4)) == growth);
    EXPECT_TRUE(engine_.health().sound());
  }

  // Nearly every entry is in use, drawn from a few slots; some outputs replace inputs, and the rest stay as they were.
  void expectConvolution(std::uint32_t length) {
    SCOPED_TRACE(testing::Message{} << "length " << length);
    spectra_.allocate(length + 3);
    Convolution convolution{length};
    convolution.rotation = length - 2;
    const std::vector<std::uint32_t> entries{0, 1, 2, 3, length, length + 1, length + 2, Convolution::none};
    std::vector<mpz_class> values(entries.size());
    const auto slotOf = [&](std::uint32_t entry) { return entry < length ? (entry + length - 2) % length : entry; };
    for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
      spectra_.store(slotOf(entries[i]), engine_.load(values[i] = randomValue()));
    }
    std::vector<std::size_t> left, right;
    for (std::uint32_t i = 0; i < length; ++i) {
      convolution.left[i] = entries[left.emplace_back(randomBelow(entries.size()))];
      convolution.right[i] = entries[right.emplace_back(randomBelow(entries.size()))];
    }
    std::vector<mpz_class> expected = values;
    for (std::size_t output = 1; output < 5; ++output) {
      const std::size_t k = (output - 1) * (length - 1) / 3;
      convolution.output[k] = entries[output];
      expected[output] = 0;
      for (std::size_t i = 0; i < length; ++i) {
        expected[output] += values[left[i]] * values[right[(length + k - i) % length]];
      }
    }
    spectra_.convolve(convolution);
    for (std::size_t i = 0; i + 1 < entries.size(); ++i) {
      EXPECT_TRUE(engine_.read(spectra_.load(slotOf(entries[i]))) == reduced(expected[i])) << "entry " << entries[i];
    }
    EXPECT_TRUE(engine_.health().sound());
  }

private:
  mpz_class reduced(const mpz_class& x) const { return reduce(x, engine_.exponent()); }
  mpz_class randomValue() { return reduced(random_.get_z_bits(engine_.exponent())); }
  std::size_t randomBelow(unsigned limit) { return mpz_class{random_.get_z_range(limit)}.get_ui(); }

  Spectra& spectra_;
  Engine& engine_;
  gmp_randclass random_{gmp_randinit_default};
};

}  // namespace tyto
