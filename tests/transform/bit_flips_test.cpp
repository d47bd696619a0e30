// A Lucas-Lehmer test has little but round-off to show an error, so none in transformed data may get past that.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "engine/mersenne.h"
#include "helpers/opencl_stand_in.h"
#include "helpers/test_device.h"
#include "transform/gpu_engine.h"

namespace tyto {
namespace {

using BitFlips = testing::TestWithParam<const char*>;

// TYTO_BIT_FLIPS sets the number of runs.
TEST_P(BitFlips, InTransformedDataAreHarmlessOrShow) {
  const char* setting = std::getenv("TYTO_BIT_FLIPS");
  const int runs = setting ? std::stoi(setting) : 512;
  const TestDevice test;
  const Plan plan = parsePlan(GetParam());
  const auto p = static_cast<std::uint32_t>((plan.field->maxBitsPerWord(plan.words()) - 1) * plan.words());
  GpuEngine engine{*test.device, plan, p, Workload::squareLessTwo};
  const mpz_class start = gmp_randclass{gmp_randinit_default}.get_z_bits(p - 1);
  const auto afterSteps = [&](const std::string& fault) {
    Residue x = engine.load(start);
    const OpenClStandIn standIn{fault.c_str()};
    engine.squareLessTwo(x, 4, 0);
    return engine.read(x);
  };
  const mpz_class right = afterSteps("");

  std::mt19937 random{1};
  int caught = 0, silent = 0;
  for (int run = 0; run < runs; ++run) {
    // Launches 2 to 8 work in place on lines or products. Each bit of a 64-bit word has its turn.
    const std::uint64_t launch = 2 + random() % 7, bit = random() % (plan.residueBytes() / 8) * 64 + run % 64;
    const bool wrong = afterSteps(fmt::format("flip-before={};flip-bit={}", launch, bit)) != right;
    const bool shows = !engine.health().sound();
    caught += shows;
    silent += wrong && !shows;
  }
  fmt::print("{}: of {} flips, {} showed, and {} others changed the result\n", GetParam(), runs, caught, silent);
  EXPECT_GT(caught, runs / 3);
  EXPECT_EQ(silent, 0);
}

INSTANTIATE_TEST_SUITE_P(All, BitFlips, testing::Values("fp64:8x8:1:4x4:FUSION=1", "gf31+fp32:8x8x4:1:2x4:FUSION=1"));

}  // namespace
}  // namespace tyto
