// Each folder of stored/ is a work folder as that release left it in the middle of every kind of task. It never
// changes.
#include "app/rig.h"

namespace tyto {
namespace {

TEST(StoredWork, OfEveryReleaseResumesWhole) {
  const std::vector<std::string> flags{"-proof", "3", "-cleanup"};
  unsigned releases = 0;
  for (const auto& stored : std::filesystem::directory_iterator{TYTO_STORED_WORK}) {
    ++releases;
    WorkerRig resumed, fresh;
    std::filesystem::copy(stored, resumed.folder.path(), std::filesystem::copy_options::recursive);
    for (const char* name : {"worktodo.txt", "M607.cert"}) fresh.folder.write(name, resumed.folder.read(name));
    EXPECT_EQ(resumed.run(flags), ExitStatus::success);
    EXPECT_EQ(fresh.run(flags), ExitStatus::success);
    EXPECT_EQ(findingsIn(resumed.folder.read("results.txt")), findingsIn(fresh.folder.read("results.txt")));
    EXPECT_EQ(filesIn(resumed.folder.path()), filesIn(fresh.folder.path()));
    for (const char* text : {"127 completing the filing", "523 resuming", "521 resuming", "607 resuming",
                             "4003 resuming", "4337 resuming"}) {
      EXPECT_THAT(resumed.log(), HasSubstr(text));
    }
    EXPECT_THAT(resumed.log(), Not(testing::ContainsRegex("rebuilding|dropping|4337 P1")));
  }
  EXPECT_GT(releases, 0U);
}

}  // namespace
}  // namespace tyto
