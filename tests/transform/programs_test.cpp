#include "transform/programs.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "helpers/temp_folder.h"
#include "helpers/test_device.h"

namespace tyto {
namespace {

std::string compiledForRadeon(const ProgramText& text) {
  const TempFolder folder;
  const std::string command =
      fmt::format("'{}' -target amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -O3 -S -emit-llvm {} '{}' -o '{}'", TYTO_CLANG,
                  text.options, folder.write("pass.cl", text.code).string(), (folder / "pass.ll").string());
  EXPECT_EQ(std::system(command.c_str()), 0);
  return folder.read("pass.ll");
}

TEST(Programs, OfTheTailServeEveryExponentAndWorkload) {
  const TestDevice test;
  const Plan plan = parsePlan("fp64:4x4:3:2x4:FUSION=1");
  const Programs one{*test.device, plan, 12007, Workload::square, makeTables(plan, 12007)};
  const Programs other{*test.device, plan, 13001, Workload::squareLessTwo, makeTables(plan, 13001)};
  for (const Source source : {Source::tail, Source::quickTail, Source::fixedTail, Source::middle}) {
    EXPECT_EQ(one.text(source).options, other.text(source).options);
  }
  EXPECT_NE(one.text(Source::carry).options, other.text(Source::carry).options);
}

// The compilers of AMD and Intel are built on Clang.
TEST(Programs, LeaveNoArrayInMemoryUnderClang) {
  if (std::string_view{TYTO_CLANG}.ends_with("NOTFOUND")) GTEST_SKIP() << "Clang is not installed";
  const TestDevice test;
  for (const char* planText : {"fp64:16x8x4:15:8x8x8:FUSION=1,DERIVE=1", "gf61+gf31:8x4:7:8x4:FUSION=1"}) {
    const Plan plan = parsePlan(planText);
    const std::uint32_t p = 17 * plan.words() + 1;
    const Programs programs{*test.device, plan, p, Workload::squareLessTwo, makeTables(plan, p)};
    for (const Source source : {Source::quickCarry, Source::quickTail, Source::middle}) {
      const std::string code = compiledForRadeon(programs.text(source));
      EXPECT_TRUE(code.find("amdgpu_kernel") != std::string::npos && code.find(" alloca ") == std::string::npos)
          << planText << ", source " << static_cast<int>(source);
    }
  }
}

}  // namespace
}  // namespace tyto
