#include "gpu/transform/gpu_engine.h"

#include <gmock/gmock.h>

#include "gpu/transform/self_check.h"
#include "helpers/engine_contract.h"
#include "helpers/opencl_stand_in.h"
#include "helpers/test_device.h"

namespace tyto {
namespace {

enum class Load { minBits, maxBits };

// The exponent need not be prime for the arithmetic.
std::uint32_t exponentAt(const Plan& plan, Load load) {
  const auto most = static_cast<std::uint32_t>(plan.field->maxBitsPerWord(plan.words()) * plan.words());
  const auto fewest = static_cast<std::uint32_t>(minBitsPerWord(plan.words()) * plan.words()) + 1;
  return load == Load::maxBits ? most : fewest;
}

struct EngineCase {
  const char* plan;
  Load load;
  Workload workload = Workload::square;
};

void PrintTo(const EngineCase& test, std::ostream* out) { *out << test.plan; }

class Kernels : public testing::TestWithParam<EngineCase> {
protected:
  TestDevice test;
  Plan plan = parsePlan(GetParam().plan);
  std::uint32_t p = exponentAt(plan, GetParam().load);
  GpuEngine engine{*test.device, plan, p, GetParam().workload};
};

// Every field, carry path and workload.
using CarryPaths = Kernels;

TEST_P(CarryPaths, KeepTheContract) {
  EXPECT_TRUE(plan.holds(p));
  EXPECT_FALSE(plan.holds(GetParam().load == Load::maxBits ? p + 1 : p - 2));
  EXPECT_TRUE(passesSelfCheck(engine, GetParam().workload));
  expectEngineContract(engine);
}

INSTANTIATE_TEST_SUITE_P(
    All, CarryPaths,
    testing::Values(
        EngineCase{"fp64:4x4:1:4x4:THREADS=32,FUSION=2,CARRY_RING=3,SQUARINGS=7,EARLY=1", Load::maxBits,
                   Workload::squareLessTwo},
        EngineCase{"fp64:4x4:1:4x4:CARRY_PAIRS=2,FUSION=2,FIXED_JOBS=1,WARP_SYNC=3,DERIVE=1,SPECIALISE=2,PRELOAD=3",
                   Load::minBits, Workload::squareAndTriple},
        EngineCase{"gf31+fp32:2x4x2:1:2x2x7x2:FUSION=1,LINE_STAGES=2,TAIL_PAIRS=2,CARRY_RING=2,READ_AHEAD=3",
                   Load::maxBits, Workload::squareAndTriple},
        EngineCase{"gf31+fp32:4x2x4:1:3x2x4:FUSION=1,DERIVE=1,SWIZZLE=3,CARRY_SLICES=2,TAIL_SLICES=3,TAIL_THREADS=32",
                   Load::maxBits, Workload::squareAndTriple},
        EngineCase{"gf31+fp32:2x4x4:1:2x8x4:THREADS=32,FUSION=1,CARRY_PAIRS=2,CARRY_SLICES=2,TAIL_SLICES=2,"
                   "CARRY_RING=3,READ_AHEAD=3,LINE_STAGES=2",
                   Load::maxBits, Workload::squareLessTwo},
        EngineCase{"gf31+fp32:4x4:1:3x4", Load::minBits}));

// Every radix that a plan may be given, and one or two middle passes.
using Shapes = Kernels;

TEST_P(Shapes, SquareAndMultiplyAsGmpDoes) {
  EngineContract contract{engine};
  const mpz_class value = contract.inputs().back();
  contract.expectSquarings(value);
  contract.expectBinaryOperations(value, mersenne(p) >> 1);
  EXPECT_TRUE(engine.health().sound());
}

INSTANTIATE_TEST_SUITE_P(All, Shapes,
                         testing::Values(EngineCase{"fp64:16x10x2:1:15x8:DERIVE=1,FUSION=1,SWIZZLE=2", Load::maxBits},
                                         EngineCase{"fp64:14x6:1:7x12:CARRY_PAIRS=2,SWIZZLE=3", Load::maxBits},
                                         EngineCase{"fp64:2x2x2x2:9x11:13x2x2x2:TAIL_PAIRS=4", Load::maxBits},
                                         EngineCase{"fp64:18x2:1:20x2:DERIVE=1", Load::minBits},
                                         EngineCase{"fp64:22x2:1:24x2", Load::maxBits},
                                         EngineCase{"gf31+fp32:8x2:11:3x2x3x4", Load::maxBits},
                                         EngineCase{"gf31+fp32:2x2:16:2x2x9x2", Load::maxBits}));

TEST(Counters, WrapRound) {
  const TestDevice test;
  const std::string many = "fp64:4x4:1:4x4:THREADS=32,FUSION=2,CARRY_RING=3,SQUARINGS=7,EARLY=1";
  for (const std::string& text : {std::string{"fp64:4x4:1:4x4:FUSION=1"}, many, many + ",FIXED_JOBS=1"}) {
    const Plan plan = parsePlan(text);
    GpuEngine engine{*test.device, plan, exponentAt(plan, Load::maxBits), Workload::squareLessTwo};
    EngineContract contract{engine};
    for (const std::uint32_t left : {1, 4, 50, 300}) {
      engine.transform().restartCounters(0 - left);
      contract.expectPiecesToJoin();
      EXPECT_TRUE(engine.health().sound()) << text << ", " << left << " before the end";
    }
  }
}

TEST(Health, ShowsWordsThatAreTooLong) {
  for (const char* text : {"fp64:4x4:1:4x4", "gf31+fp32:4x4:1:4x4"}) {
    TestDevice test;
    const Plan plan = parsePlan(text);
    const std::uint32_t p = exponentAt(plan, Load::maxBits) + plan.words() + 1;
    GpuEngine engine{*test.device, plan, p, Workload::square};
    Residue x = engine.load(EngineContract{engine}.inputs().back());
    engine.square(x, 3);
    EXPECT_TRUE(engine.health().tooShort()) << text;
    EXPECT_TRUE(engine.health().sound()) << text;
  }
}

TEST(Health, ShowsALostCarryAndStopsWaitingForOthers) {
  const OpenClStandIn standIn{"gpus=1;miscompile=if (shuttle.job == (pair=>if (true || shuttle.job == (pair"};
  TestDevice test;
  GpuEngine engine{*test.device, parsePlan("fp64:4x4:1:4x4:FUSION=1"), 8191, Workload::square};
  Residue x = engine.load(3);
  engine.square(x, 3);
  EXPECT_TRUE(engine.health().timedOut);
  EXPECT_TRUE(passesSelfCheck(engine, Workload::square));
}

}  // namespace
}  // namespace tyto
