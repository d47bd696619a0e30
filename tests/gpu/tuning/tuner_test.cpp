#include "gpu/tuning/tuner.h"

#include <gmock/gmock.h>

#include "gpu/tuning/settings.h"
#include "helpers/opencl_stand_in.h"
#include "helpers/test_device.h"
#include "support/errors.h"

namespace tyto {
namespace {

TEST(Capabilities, AreProbedOnAGpuOfAnotherVendor) {
  const OpenClStandIn standIn{"gpus=1"};
  TestDevice test;
  TuningCache findings{test.device->info(), {}, test.log};
  const Capabilities found = findCapabilities(*test.device, findings);
  EXPECT_GT(standInLaunches(), 0);
  EXPECT_NE(found.fp32Rate, Capabilities{}.fp32Rate);
  EXPECT_FALSE(found.ptx);

  findings.add("capabilities", found.withLocalLimit(16).text());
  const int launches = standInLaunches();
  EXPECT_EQ(findCapabilities(*test.device, findings).localBytes, 16U << 10);
  EXPECT_EQ(standInLaunches(), launches);
}

TEST(Capabilities, OfALostOrFullDeviceAreNotRemembered) {
  for (const char* fault : {"gpus=1;lose-after=5", "gpus=1;memory=100000"}) {
    const OpenClStandIn standIn{fault};
    TestDevice test;
    TuningCache findings{test.device->info(), {}, test.log};
    EXPECT_THROW(findCapabilities(*test.device, findings), DeviceError) << fault;
    EXPECT_THAT(findings.find("capabilities"), testing::IsEmpty());
  }
}

std::vector<Candidate> timedAs(std::initializer_list<double> times) {
  std::vector<Candidate> results;
  for (const double seconds : times) {
    results.push_back({{}, seconds});
    results.back().plan.members = results.size();
  }
  return results;
}

TEST(RunOff, TakesAtMostFourCloseLeaders) {
  const auto times = [](const std::vector<Candidate>& results) {
    std::vector<double> seconds;
    for (const Candidate& leader : leadersOf(results)) seconds.push_back(leader.seconds);
    return seconds;
  };
  EXPECT_THAT(times(timedAs({105, HUGE_VAL, 103, 100})), testing::ElementsAre(100, 103));
  EXPECT_THAT(times(timedAs({1004, 1003, 1002, 1001, 1000})), testing::ElementsAre(1000, 1001, 1002, 1003));
}

TEST(RunOff, IsFairOnACardThatSlowsDown) {
  const std::array sustained{102.0, 101.5, 101.0};
  double heat = -2;
  const Candidate winner =
      winnerOfRunOff(timedAs({98, 99, 100}), [&](std::size_t i) { return sustained.at(i) + (heat += 2); });
  EXPECT_EQ(winner.plan.members, 3U);
  EXPECT_DOUBLE_EQ(winner.seconds, 108);
}

class TunerTest : public testing::Test {
protected:
  TunerTest() {
    job.onBenchmark = [this](const Candidate& candidate) { timed.push_back(candidate); };
  }

  std::optional<Tuned> tune() { return findFastest(*test.device, {.maxThreads = 256}, job, test.stop); }

  OpenClStandIn standIn{"limited"};
  TestDevice test;
  Plan sound = parsePlan("gf31+fp32:2x2:1:2x4:FUSION=1");
  TuningJob job{.request = {.exponent = 1279, .concurrentTasks = 2},
                .plans = {sound},
                .triesVariants = false,
                .budgetSeconds = 600};
  std::vector<Candidate> timed;
};

TEST_F(TunerTest, KeepsTheFastestAndPassesOverPlansThatCannotRun) {
  Plan tooWide = sound;
  tooWide.threads = 512;
  const Plan unfused = parsePlan("gf31+fp32:2x2:1:2x4:THREADS=256");
  job.plans = {tooWide, unfused, sound};
  const Tuned tuned = tune().value();
  ASSERT_EQ(timed.size(), 2U);
  EXPECT_LE(tuned.best.seconds, 1.01 * std::min(timed[0].seconds, timed[1].seconds));
  EXPECT_NE(tuned.best.plan.threads, tooWide.threads);
  EXPECT_FALSE(tuned.disturbed);
}

TEST_F(TunerTest, TimesABatchAtSeveralSizes) {
  job.request = {.exponent = 1279, .workload = Workload::batch, .members = 1000};
  job.plans.front().members = 8;
  const Capabilities device{.maxThreads = 256, .cacheBytes = 1e5};
  // The default, and those whose nine residues of 1 KiB fill 0.8 and 1.6 times the cache.
  EXPECT_THAT(launchChoices(job.plans.front(), device, job.request, 1).at(0).values, testing::ElementsAre(0, 9, 17));
  const Tuned tuned = findFastest(*test.device, device, job, test.stop).value();
  EXPECT_TRUE(std::isfinite(tuned.best.seconds));
  EXPECT_THAT(tuned.best.plan.members, testing::AnyOf(8, 0, 9, 17));
}

TEST_F(TunerTest, TimesThePointsOfAStage2) {
  job.request = {.exponent = 1279, .workload = Workload::multiply};
  EXPECT_TRUE(std::isfinite(tune().value().best.seconds));
}

TEST_F(TunerTest, TimesAgainWhatAnotherProgramDisturbed) {
  int looks = 0;
  job.isQuiet = [&] { return ++looks != 2; };  // after the first benchmark
  EXPECT_FALSE(tune().value().disturbed);
  EXPECT_EQ(looks, 4);
  job.isQuiet = [] { return false; };
  EXPECT_TRUE(tune().value().disturbed);
}

}  // namespace
}  // namespace tyto
