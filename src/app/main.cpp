#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>

#include "app/commands.h"
#include "support/system.h"

int main(int argc, char** argv) {
  using namespace std::chrono_literals;
  static tyto::StopFlag stop;
  tyto::stopOnSignals(stop);
  auto run = std::async(std::launch::async, tyto::runCommandLine, std::vector<std::string>(argv + 1, argv + argc),
                        std::cref(stop));
  while (!stop.requested() && run.wait_for(100ms) != std::future_status::ready) continue;
  // A hung driver or disk must not outlast a stop request. Files are replaced atomically, so leaving is always safe.
  if (run.wait_for(4600ms) != std::future_status::ready) {
    std::fputs("tyto: still busy 5 s after the stop request; leaving now, to resume from the last save\n", stderr);
    std::_Exit(static_cast<int>(tyto::ExitStatus::interrupted));
  }
  // Static destructors are skipped: an abandoned GCD, kernel build or hung device may still be using what they free.
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(run.get()));
}
