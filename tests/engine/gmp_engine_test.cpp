#include "engine/gmp_engine.h"

#include <gtest/gtest.h>

#include "engine/routines.h"
#include "helpers/engine_contract.h"
#include "helpers/faulty_engine.h"

namespace tyto {
namespace {

TEST(GmpEngine, KeepsTheContract) {
  for (const std::uint32_t p : {2, 3, 5, 31, 61, 67, 127, 521, 9941}) {
    GmpEngine engine{p};
    expectEngineContract(engine);
    EXPECT_TRUE(engine.health().sound());
  }
}

TEST(GmpEngine, NoticesEveryFlippedBitOfAValueInEveryOperation) {
  GmpEngine engine{127};
  const auto spectra = engine.spectra();
  spectra->allocate(4);
  Convolution convolution{4};
  convolution.left[1] = 0;
  convolution.right[2] = 1;
  Residue other = engine.load(12345);
  spectra->store(1, other);
  const std::vector<std::function<void(Residue&)>> operations{
      [&](Residue& x) { engine.read(x); },
      [&](Residue& x) { engine.square(x, 1); },
      [&](Residue& x) { engine.squareAndTriple(x, 1, 1); },
      [&](Residue& x) { engine.squareLessTwo(x, 1, 100); },
      [&](Residue& x) { engine.add(other, x); },
      [&](Residue& x) { engine.subtract(other, x); },
      [&](Residue& x) { engine.multiply(other, engine.prepare(x)); },
      [&](Residue& x) { spectra->store(0, x), spectra->convolve(convolution); }};
  for (const auto& operation : operations) {
    for (unsigned bit = 0; bit <= 128; ++bit) {  // the last flips none
      Residue x = engine.load(mersenne(127) / 7);
      if (bit < 128) mpz_combit(static_cast<GmpEngine::Value&>(*x).number.get_mpz_t(), bit);
      operation(x);
      ASSERT_EQ(engine.health().corrupt, bit < 128) << &operation - operations.data() << ", bit " << bit;
    }
  }
}

TEST(FaultyEngine, KeepsTheContractUntilToldNotTo) {
  FaultyBackend backend;
  const auto engine = backend.createEngine({.exponent = 521});
  expectEngineContract(*engine);
  backend.inject(Operation::square, backend.count(Operation::square) + 1, Fault::flipBit);
  Residue x = engine->load(3);
  engine->square(x, 2);
  EXPECT_EQ(engine->read(x), 81 + (mpz_class{1} << backend.bitToFlip));
}

TEST(Power, EqualsGmpForExponentsOfEveryLength) {
  GmpEngine engine{521};
  gmp_randclass random{gmp_randinit_default};
  const mpz_class base = random.get_z_bits(520);
  std::vector<mpz_class> exponents{mersenne(64), mpz_class{1} << 63, mersenne(300), mpz_class{1} << 300};
  for (int i = 0; i < 400; ++i) exponents.insert(exponents.end(), {i, random.get_z_bits(i)});
  for (const mpz_class& exponent : exponents) {
    Residue x = engine.load(base);
    power(engine, x, exponent);
    mpz_class expected;
    mpz_powm(expected.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), mersenne(521).get_mpz_t());
    ASSERT_EQ(engine.read(x), expected) << exponent;
  }
}

TEST(Power, AnswersAStopRequest) {
  GmpEngine engine{521};
  StopFlag stop;
  stop.request();
  Residue x = engine.load(3);
  EXPECT_THROW(power(engine, x, 12345, &stop), Interrupted);
}

TEST(ProvablyEqual, RejectsAComparisonThatAlwaysSaysYes) {
  FaultyBackend backend;
  const auto engine = backend.createEngine({.exponent = 127});
  EXPECT_TRUE(provablyEqual(*engine, engine->load(5), engine->load(5)));
  EXPECT_FALSE(provablyEqual(*engine, engine->load(0), engine->load(0)));
  backend.faultAt = [](const FaultSite& site) {
    return site.operation == Operation::compare ? Fault::zero : Fault::none;
  };
  EXPECT_FALSE(provablyEqual(*engine, engine->load(5), engine->load(6)));
}

}  // namespace
}  // namespace tyto
