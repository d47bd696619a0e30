// A short run through every kernel. CTest runs it under Oclgrind, which is a second compiler and reports any data
// race or access out of bounds.
#include <gtest/gtest.h>

#include "gpu/transform/gpu_engine.h"
#include "gpu/transform/self_check.h"
#include "helpers/batch_contract.h"
#include "helpers/spectra_contract.h"
#include "helpers/test_device.h"

namespace tyto {
namespace {

void expectSelfCheckToPass(const char* text) {
  TestDevice test;
  ASSERT_EQ(test.device->info().platform, "Oclgrind");
  const Plan plan = parsePlan(text);
  GpuEngine engine{*test.device, plan, 17 * plan.words() + 1, Workload::squareLessTwo};
  EXPECT_TRUE(passesSelfCheck(engine, Workload::squareLessTwo));
}

TEST(DISABLED_UnderOclgrind, WaitFree) { expectSelfCheckToPass("gf31+fp32:4x2:3:2x4:THREADS=32"); }
TEST(DISABLED_UnderOclgrind, Waiting) {
  expectSelfCheckToPass("fp64:4x4:1:3x2x4:THREADS=32,FUSION=2,CARRY_RING=3,EARLY=1,TAIL_SLICES=2");
}
TEST(DISABLED_UnderOclgrind, Preloading) {
  expectSelfCheckToPass("gf31+fp32:2x4x2:1:3x2x2x4:THREADS=32,FUSION=2,PRELOAD=3,LINE_STAGES=2");
}
// Both passes take two rounds of outer butterflies, and the shuttle's rows are used again.
TEST(DISABLED_UnderOclgrind, ReadingAhead) {
  expectSelfCheckToPass(
      "gf31+fp32:2x8x4:1:2x8x4:THREADS=32,FUSION=1,CARRY_SLICES=2,TAIL_SLICES=2,CARRY_RING=3,"
      "READ_AHEAD=3,LINE_STAGES=2");
}

TEST(DISABLED_UnderOclgrind, Batch) {
  TestDevice test;
  ASSERT_EQ(test.device->info().platform, "Oclgrind");
  GpuEngine engine{*test.device, parsePlan("fp64:2x2:1:2x4:THREADS=32"), 907, Workload::batch};
  BatchContract{engine, 2}.expectRounds(12);
}

TEST(DISABLED_UnderOclgrind, Stage2) {
  TestDevice test;
  ASSERT_EQ(test.device->info().platform, "Oclgrind");
  GpuEngine engine{*test.device, parsePlan("gf31+fp32:2x2:1:2x4:THREADS=32,SWIZZLE=2"), 907, Workload::multiply};
  const auto spectra = engine.spectra();
  SpectraContract contract{*spectra};
  contract.expectPointSteps();
  contract.expectConvolution(12);
}

}  // namespace
}  // namespace tyto
