#include "tune/gpu_backend.h"

#include <gmock/gmock.h>

#include "helpers/engine_contract.h"
#include "helpers/opencl_stand_in.h"
#include "helpers/temp_folder.h"
#include "helpers/test_device.h"
#include "tune/notebook.h"
#include "tune/planner.h"
#include "tune/tuner.h"
#include "tune/wishes.h"

namespace tyto {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::unique_ptr<Backend> backendOf(TestDevice& test, const std::string& fft = "") {
  GpuOptions options;
  options.fft = fft;
  return makeGpuBackend(test.device, options, test.log, test.stop);
}

void expectRightSquarings(Engine& engine) {
  EngineContract contract{engine};
  contract.expectSquarings(contract.inputs().back());
}

TEST(GpuBackend, LeavesTinyExponentsToGmp) {
  TestDevice test;
  EXPECT_EQ(backendOf(test)->createEngine({2})->description(), "GMP");
  EXPECT_EQ(backendOf(test, "ntt")->createEngine({2203})->description(), "GMP");
}

TEST(GpuBackend, RunsOnALimitedDevice) {
  const OpenClStandIn standIn{"limited"};
  TestDevice test;
  const auto backend = backendOf(test);
  const auto engine = backend->createEngine({50021});
  EXPECT_THAT(engine->description(), StartsWith("gf"));
  expectRightSquarings(*engine);
}

// The wrong constant is in code that only the kernel for runs of squarings has.
TEST(GpuBackend, FallsBackWhenAKernelIsMiscompiled) {
  const OpenClStandIn standIn{"miscompile=scale(x, oneQuarter())=>scale(x, oneHalf())"};
  TestDevice test;
  const auto backend = backendOf(test, "fp64:4x4:1:4x4:FUSION=1");
  const auto engine = backend->createEngine({8191});
  EXPECT_THAT(test.log.text(), HasSubstr("fp64:4x4:1:4x4 failed its start-up check"));
  EXPECT_EQ(parsePlan(engine->description()).fusion, waitFree);
  expectRightSquarings(*engine);
}

TEST(GpuBackend, StartsFromARememberedPlanOfTheSameSize) {
  const TempFolder cache;
  DeviceOptions options;
  options.cacheFolder = cache.path();
  TestDevice test{options};
  Notebook notebook{test.device->info(), cache.path(), test.log};
  notebook.add("plan/fp64/0//0/0.0/1", "8300 fp64:4x4:1:4x4:FUSION=1");
  notebook.add("plan/fp64/0//0/0.0/1", "9000 fp64:4x4:1:5x4");  // tuned for a larger size
  notebook.add("plan/fp64/0//0/0.0/2", "8300 fp64:4x4:1:4x4");  // tuned for two engines at once
  notebook.add("plan/fp64/0//0/0.0/1", "4000 fp64:2x2:1:4x4");  // too short
  EXPECT_EQ(backendOf(test, "fp64")->createEngine({8191})->description(), "fp64:4x4:1:4x4:FUSION=1");
}

TEST(Planner, GivesStage2TheFieldThatWasTimedFastest) {
  const TempFolder cache;
  DeviceOptions options;
  options.cacheFolder = cache.path();
  TestDevice test{options};
  Planner planner{*test.device, {}, test.log, test.stop};
  const EngineRequest request{.exponent = 8191, .spareBits = 2, .workload = Workload::multiply};
  EXPECT_EQ(planner.choose(request).value().field->name, "fp64");
  Notebook{test.device->info(), cache.path(), test.log}.add("plan/any/0//0/0.0/1", "8191 gf61:4x4:1:4x4");
  EXPECT_EQ(planner.choose(request).value().field->name, "gf61");
}

TEST(GpuBackend, BuildsAnExpectedEngineAhead) {
  const OpenClStandIn standIn{"gpus=1"};
  const TempFolder cache;
  DeviceOptions options;
  options.cacheFolder = cache.path();
  TestDevice test{options};
  const auto backend = backendOf(test, "fp64:4x4:1:4x4");
  const EngineRequest request{.exponent = 8191, .workload = Workload::multiply};
  backend->expectEngine(request);
  const int builds = standInSourceBuilds();
  EXPECT_EQ(backend->createEngine(request)->words(), 512U);
  EXPECT_EQ(standInSourceBuilds(), builds);
}

TEST(Capabilities, AreProbedOnceOnAGpuOfAnotherVendor) {
  const OpenClStandIn standIn{"gpus=1"};
  TestDevice test;
  Notebook notebook{test.device->info(), {}, test.log};
  const Capabilities found = findCapabilities(*test.device, notebook);
  EXPECT_GT(found.fp64Lanes, 0);
  EXPECT_EQ(found.ptx, 0U);
  const int launches = standInLaunches();
  EXPECT_GT(launches, 0);
  EXPECT_EQ(findCapabilities(*test.device, notebook).fp64Lanes, found.fp64Lanes);
  EXPECT_EQ(standInLaunches(), launches);
}

TEST(Tuner, TimesVariantsAndPassesOverPlansThatCannotRun) {
  const OpenClStandIn standIn{"limited"};
  TestDevice test;
  const Plan sound = parsePlan("gf61:2x2:1:2x4:FUSION=1");
  Plan tooWide = sound, variant = sound;
  tooWide.threads = 512;
  variant.batch = 2;
  std::vector<Plan> timed;
  const TuningJob job{1279,
                      {tooWide, sound},
                      [&](const Plan&) { return std::vector{variant}; },
                      600,
                      [&](const Candidate& candidate) { timed.push_back(candidate.plan); },
                      2};
  const auto best = findFastest(*test.device, job, test.stop);
  ASSERT_TRUE(best);
  EXPECT_THAT(timed, testing::IsSupersetOf({sound, variant}));
  EXPECT_THAT(timed, testing::Not(testing::Contains(tooWide)));
  EXPECT_THAT(best->plan, testing::AnyOf(sound, variant));
}

TEST(Wishes, ReadSizesFieldsAndThePeersNames) {
  RecordingLog log;
  EXPECT_EQ(Wishes("5.5M", {}, log).minWords(), 11U << 19);
  EXPECT_EQ(Wishes("1152k", {}, log).minWords(), 1152U << 10);
  EXPECT_FALSE(Wishes("NTT", {}, log).allows(*findField("fp64+gf31")));
  EXPECT_TRUE(Wishes("NTT", {}, log).allows(*findField("gf61+fp32")));
  EXPECT_EQ(Wishes("", {"threads=128"}, log).withSettings({}).threads, 128U);
  EXPECT_EQ(Wishes("", {"LOCAL=32"}, log).limited({.localBytes = 1 << 20}).localBytes, 32U << 10);
  EXPECT_THAT(log.lines(), testing::IsEmpty());

  EXPECT_FALSE(Wishes("1K:13:256", {"NO_ASM", "WMUL=4"}, log).namesTransform());
  EXPECT_THAT(log.lines(), testing::ElementsAre(HasSubstr("1k:13:256"), HasSubstr("NO_ASM,WMUL=4")));
  EXPECT_THROW(Wishes("fast", {}, log), InputError);
  EXPECT_THROW(Wishes("", {"LOCAL=1"}, log), InputError);
}

}  // namespace
}  // namespace tyto
