// These tests finish thousands of tiny tasks, whose synced writes would take minutes on a real disk.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>

namespace {

class MemoryDisk : public testing::Environment {
public:
  void SetUp() override {
    if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 0);
  }
};

[[maybe_unused]] const auto* const memoryDisk = testing::AddGlobalTestEnvironment(new MemoryDisk);

}  // namespace
