#include "support/system.h"

#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>

namespace tyto {
namespace {

TEST(System, DescribesTheMachine) {
  EXPECT_NE(hostName(), "");
  EXPECT_NE(operatingSystem().name, "");
  EXPECT_GT(physicalMemoryBytes(), 1 << 28);
  EXPECT_FALSE(libraryExists("libtyto-has-no-such-library.so"));
}

#ifndef _WIN32

[[noreturn]] void exitWithStopFlag(int signal, void (*inherited)(int)) {
  static StopFlag stop;
  std::signal(signal, inherited);
  stopOnSignals(stop);
  std::raise(signal);
  std::_Exit(stop.requested() ? 1 : 0);
}

TEST(System, SignalsRequestAStopExceptAHangUpUnderNohup) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    EXPECT_EXIT(exitWithStopFlag(signal, SIG_DFL), testing::ExitedWithCode(1), "");
  EXPECT_EXIT(exitWithStopFlag(SIGHUP, SIG_IGN), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exitWithStopFlag(SIGPIPE, SIG_DFL), testing::ExitedWithCode(0), "");
}

#endif

}  // namespace
}  // namespace tyto
