// What every Engine must do, checked against plain GMP. Call expectEngineContract(engine) from a test.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "engine/engine.h"
#include "engine/mersenne.h"

namespace tyto {

class EngineContract {
public:
  explicit EngineContract(Engine& engine, unsigned seed = 1)
      : engine_{engine}, p_{engine.exponent()}, m_{mersenne(p_)} {
    random_.seed(seed);
  }

  void expectAll() {
    for (const mpz_class& x : inputs()) {
      SCOPED_TRACE(testing::Message{} << "p = " << p_ << ", input of " << bitLength(x) << " bits ending in "
                                      << low64(x));
      expectTransfers(x);
      expectSquarings(x);
      expectBinaryOperations(x, randomValue());
      expectBinaryOperations(x, x);
    }
    expectPiecesToJoin();
    expectInterleaving();
    EXPECT_TRUE(engine_.health().sound());
  }

  // 0 in both its forms, the ends of the range, long runs of ones, and random values.
  std::vector<mpz_class> inputs() {
    return {0, 1, m_, m_ - 1, m_ >> 1, (m_ >> 1) + 1, mersenne(p_ / 2), randomValue(), randomValue()};
  }

  void expectTransfers(const mpz_class& value) {
    const Residue x = engine_.load(value);
    expectValue(x, value, "load");
    for (const std::uint32_t first : {1u, 63u, 64u, 130u, 192u, p_ / 2, p_ - 65, p_ - 64, p_ - 63, p_ - 1}) {
      EXPECT_EQ(engine_.window64(x, first % p_), low64((value << (p_ - first % p_)) % m_)) << "from bit " << first;
    }
    const Residue copy = engine_.clone(x);
    expectValue(copy, value, "clone");
    EXPECT_EQ(engine_.equalAndNonZero(x, copy), value % m_ != 0);
    for (const std::uint32_t bit : {0u, p_ / 2, p_ - 1}) {
      EXPECT_FALSE(engine_.equalAndNonZero(x, engine_.load(value ^ (mpz_class{1} << bit)))) << "bit " << bit;
    }
  }

  void expectSquarings(const mpz_class& value) {
    Residue x = engine_.load(value);
    engine_.square(x, 0);
    engine_.square(x, 1);
    expectValue(x, value * value, "one squaring");
    engine_.square(x, 2);
    expectValue(x, ladder(value, 3, 0), "squarings after a read");

    x = engine_.load(value);
    engine_.squareAndTriple(x, 5, 0b01101);
    expectValue(x, ladder(value, 5, 0b01101), "squareAndTriple");

    for (const std::uint32_t shift : {0u, p_ / 2, p_ - 1}) {
      x = engine_.load(value);
      engine_.squareLessTwo(x, 3, shift);
      expectValue(x, lucasSteps(value, 3, shift), "squareLessTwo");
    }
  }

  void expectBinaryOperations(const mpz_class& a, const mpz_class& b) {
    const Residue y = engine_.load(b);
    Residue x = engine_.load(a);
    engine_.add(x, y);
    expectValue(x, a + b, "add");
    x = engine_.load(a);
    engine_.subtract(x, y);
    expectValue(x, a - b, "subtract");
    x = engine_.load(b);
    engine_.multiply(x, engine_.prepare(engine_.load(a)));
    expectValue(x, a * b, "multiply");
    expectValue(y, b, "the second operand");
  }

  // A long call equals the same steps in pieces, with nothing read in between.
  void expectPiecesToJoin() {
    const mpz_class start = randomValue();
    const mpz_class bits = random_.get_z_bits(70);
    Residue x = engine_.load(start);
    engine_.squareAndTriple(x, 67, bits >> 3);
    engine_.squareAndTriple(x, 3, bits & 7);
    engine_.square(x, 1);
    engine_.square(x, 4);
    const auto shift = static_cast<std::uint32_t>(low64(bits) % p_);
    engine_.squareLessTwo(x, 2, shift);
    engine_.squareLessTwo(x, 40, shiftAfter(shift, 2, p_));
    const mpz_class expected = lucasSteps(ladder(start, 75, bits << 5), 42, shift);
    EXPECT_EQ(engine_.equalAndNonZero(x, engine_.load(expected)), expected != 0);
    expectValue(x, expected, "pieces");
  }

  // Operations meet operands that earlier ones may have left half-transformed, and a multiplier outlives its source.
  void expectInterleaving() {
    mpz_class a = randomValue(), b = randomValue();
    Residue x = engine_.load(a), y = engine_.load(b);
    const Multiplier first = engine_.prepare(y);
    const mpz_class firstValue = b;
    for (int round = 0; round < 3; ++round) {
      engine_.square(x, 1);
      engine_.square(y, 1);
      engine_.multiply(y, engine_.prepare(x));
      engine_.add(y, engine_.clone(y));
      engine_.multiply(x, first);
      engine_.multiply(x, first);
      engine_.subtract(x, y);
      a = a * a % m_;
      b = 2 * b * b * a % m_;
      a = (a * firstValue * firstValue - b) % m_;
    }
    expectValue(x, a, "interleaved x");
    expectValue(y, b, "interleaved y");
  }

private:
  mpz_class randomValue() { return random_.get_z_range(m_); }

  mpz_class ladder(mpz_class x, unsigned count, const mpz_class& bits) const {
    while (count-- > 0) x = reduce(x * x * (mpz_tstbit(bits.get_mpz_t(), count) ? 3 : 1), p_);
    return x;
  }

  // Takes the shift out, makes plain steps, and puts the final shift in.
  mpz_class lucasSteps(const mpz_class& x, unsigned count, std::uint32_t shift) const {
    mpz_class s = reduce(x << (p_ - shift), p_);
    for (unsigned i = 0; i < count; ++i) s = reduce(s * s - 2, p_);
    return reduce(s << shiftAfter(shift, count, p_), p_);
  }

  void expectValue(const Residue& x, const mpz_class& value, const char* what) {
    mpz_class expected;
    mpz_mod(expected.get_mpz_t(), value.get_mpz_t(), m_.get_mpz_t());
    EXPECT_EQ(engine_.low64(x), low64(expected)) << what;
    EXPECT_TRUE(engine_.read(x) == expected) << what;
  }

  Engine& engine_;
  std::uint32_t p_;
  mpz_class m_;
  gmp_randclass random_{gmp_randinit_default};
};

inline void expectEngineContract(Engine& engine, unsigned seed = 1) { EngineContract{engine, seed}.expectAll(); }

}  // namespace tyto
