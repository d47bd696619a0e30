// The built program on OpenCL: PoCL, seen through the stand-in layer as several devices or as failing ones.
#include <regex>

#include "app/program.h"

namespace tyto {
namespace {

std::vector<std::string> standIn(const std::string& settings) {
  return {"LD_PRELOAD=" TYTO_STAND_IN_LIBRARY, "TYTO_STAND_IN=" + settings};
}

TEST(Devices, ListSelectionLogAndResultAgree) {
  const TempFolder folder;
  Child help{folder, {"-h"}, standIn("gpus=2,2")};
  EXPECT_EQ(help.wait(), 0);
  std::smatch listed;
  const std::string text = help.out();
  ASSERT_TRUE(std::regex_search(text, listed, std::regex{R"(  2: (Stand-in 1\.0) .*pci (\S+), uid (\w+))"})) << text;
  for (const auto& [flag, value] : {std::pair{"-device", std::string{"2"}}, {"-pci", listed[2]}, {"-uid", listed[3]}}) {
    std::filesystem::remove(folder / "results.txt");
    Child child{folder, {"-ll", "61", flag, value}, standIn("gpus=2,2")};
    EXPECT_EQ(child.wait(), 0);
    EXPECT_THAT(child.out(), HasSubstr("M61 on device 2 (Stand-in 1.0)"));
    EXPECT_EQ(member(folder.read("results.txt"), "device"), listed[1]);
    EXPECT_EQ(member(folder.read("results.txt"), "uid"), listed[3]);
  }
}

TEST(Devices, WithoutADriverGmpServesAndSaysSo) {
  const TempFolder folder;
  Child child{folder, {"-prp", "521"}, standIn("no-platforms")};
  EXPECT_EQ(child.wait(), 0);
  EXPECT_THAT(child.out(), HasSubstr("NO GPU FOUND: using CPU (GMP)"));
  EXPECT_THAT(outcomes(folder.read("results.txt")), ElementsAre("PRP-3 521 P"));
}

TEST(Devices, AllGpusShareTheQueue) {
  const TempFolder folder;
  folder.write("worktodo.txt", "PRP=61\nPRP=89\nPRP=107\nPRP=127\n");
  Child child{folder, {"-device", "all", "-workers", "1"}, standIn("gpus=2,0,1")};
  EXPECT_EQ(child.wait(), 0);
  const std::string results = folder.read("results.txt");
  EXPECT_EQ(outcomes(results).size(), 4U);
  for (const char* name : {"Stand-in 0.0", "Stand-in 0.1", "Stand-in 2.0"}) EXPECT_THAT(results, HasSubstr(name));
  EXPECT_THAT(results, Not(HasSubstr("Stand-in 1.0")));
}

}  // namespace
}  // namespace tyto
