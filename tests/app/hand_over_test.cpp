// Stage 1 of P-1 on its way to and from GMP-ECM and Prime95. The files in prime95/ were written by mprime 30.19b20.
#include "app/program.h"
#include "formats/prime95_save.h"
#include "formats/resume_line.h"
#include "helpers/faulty_files.h"
#include "support/child_process.h"
#include "support/files.h"

namespace tyto {
namespace {

// With B1 = 50000: M523 has no factor within reach. Only stage 2 finds one of M733, by the prime 381209. Stage 1 finds
// several of M701, and stage 2 one more. With B1 = 100, M1433 has two in stage 1 and one in stage 2.
const std::string factorOf733 = "694653525743", knownOf1433 = "20063,53101249", factorOf1433 = "16532942303";
const std::string handedAid = "0123456789ABCDEF0123456789ABCDEF";

std::string realSave(const std::string& name) { return readFile(TYTO_STORED_WORK "/../prime95/" + name, 1000); }
// The same bytes, but for an older version.
std::string handedSave() { return realSave("m0000733").replace(4, 1, "\7"); }

class HandOver : public testing::Test, public WorkerRig {
protected:
  ExitStatus handOver(const std::string& work) {
    folder.write("worktodo.txt", work + "\n");
    return run({"-mprimeDir", peer.path().string()});
  }
  ExitStatus import1433(const std::string& contents, std::vector<std::string> flags = {"-B2", "400000"}) {
    flags.insert(flags.end(), {"-pm1", "1433", "-importStage1", peer.write("stage1", contents).string(), "-cleanup"});
    return run(flags);
  }
  std::string result(const std::string& name) const { return member(folder.read("results.txt"), name); }

  TempFolder peer;
};

TEST_F(HandOver, Prime95GetsItsOwnSavefileAndTheAssignment) {
  ASSERT_EQ(handOver("B1=50000;Pfactor=" + handedAid + ",1,2,733,-1,60,1"), ExitStatus::success);
  EXPECT_THAT(filesIn(peer.path()), ElementsAre("m0000733", "worktodo.add"));
  EXPECT_EQ(peer.read("m0000733"), handedSave());
  EXPECT_EQ(peer.read("worktodo.add"), "Pminus1=" + handedAid + ",1,2,733,-1,50000,0,60\n");
  EXPECT_THAT(results(), IsEmpty());
  EXPECT_EQ(folder.read("worktodo.txt"), "");
  EXPECT_FALSE(folder.has("pm1-733"));
}

TEST_F(HandOver, AGivenB2IsNotLeftToPrime95) {
  peer.write("worktodo.add", "Test=521");
  handOver("Pminus1=1,2,523,-1,50000,5000000,60\nPminus1=1,2,733,-1,50000,400000,60");
  EXPECT_EQ(peer.read("worktodo.add"),
            "Test=521\nPminus1=N/A,1,2,523,-1,50000,5000001\nPminus1=N/A,1,2,733,-1,50000,400000\n");
}

TEST_F(HandOver, AnAssignmentIdThatComesDuringStage1IsPassedOn) {
  FaultyFiles files;
  files.readErrorFor = [&](const std::filesystem::path& path) {
    if (path.filename() == "pm1-523" && folder.read("worktodo.txt").starts_with("Pminus1=1,")) {
      folder.write("worktodo.txt", "Pminus1=" + handedAid + ",1,2,523,-1,50000,0\n");
    }
    return false;
  };
  handOver("Pminus1=1,2,523,-1,50000,0");
  EXPECT_THAT(peer.read("worktodo.add"), HasSubstr(handedAid));
}

TEST_F(HandOver, AFactorOfStage1IsReportedOnceAndByTyto) {
  handOver("Pminus1=" + handedAid + ",1,2,701,-1,50000,60000");
  ASSERT_THAT(results(), ElementsAre("P-1 701 F"));
  EXPECT_EQ(result("aid"), handedAid);
  EXPECT_EQ(result("b2"), "");
  std::string known = result("factors");
  std::erase_if(known, [](char c) { return c == '"' || c == '[' || c == ']'; });
  EXPECT_EQ(peer.read("worktodo.add"), "Pminus1=N/A,1,2,701,-1,50000,60000,\"" + known + "\"\n");
}

TEST_F(HandOver, SomeJobsStayWithTyto) {
  ASSERT_EQ(handOver("Pfactor=1,2,701,-1,20,1\n"                 // a factor ends it
                     "Pminus1=1,2,523,-1,50000,50000\n"          // has no stage 2
                     "Pminus1=1,2,563,-1,1000,9000\n"            // Prime95 refuses its B1
                     "B1=50000,B2=400000;PRP=1,2,733,-1,30,1\n"  // a test waits for it
                     "B1=50000,B2=60000;Pfactor=" +
                     handedAid + ",599\nPRP=" + handedAid + ",599"),
            ExitStatus::success);
  EXPECT_THAT(results(), testing::UnorderedElementsAre("P-1 701 F", "P-1 523 NF", "P-1 563 NF", "P-1 733 F",
                                                       "P-1 599 NF", "PRP-3 599 C"));
  EXPECT_THAT(filesIn(peer.path()), IsEmpty());
}

TEST_F(HandOver, ABadFolderCostsNoWork) {
  const std::string line = "Pminus1=1,2,523,-1,50000,0\n";
  folder.write("worktodo.txt", line);
  EXPECT_EQ(run({"-mprimeDir", "missing"}), ExitStatus::workLeft);
  EXPECT_THAT(log(), HasSubstr("-mprimeDir: there is no folder"));
  EXPECT_EQ(run({"-mprimeDir", "."}), ExitStatus::workLeft);
  EXPECT_THAT(log(), HasSubstr("is a work folder of Tyto"));
  {
    FaultyFiles files;
    files.writeErrorFor = [&](const std::filesystem::path& path) { return path.parent_path() == peer.path(); };
    EXPECT_EQ(run({"-mprimeDir", peer.path().string()}), ExitStatus::file);
  }
  EXPECT_EQ(folder.read("worktodo.txt"), line);
  folder.write("gpuowl.log", "");
  EXPECT_EQ(run({"-mprimeDir", peer.path().string()}), ExitStatus::success);
  EXPECT_THAT(log(), Not(HasSubstr(" P1 ")));
  EXPECT_TRUE(peer.has("worktodo.add"));
}

TEST_F(HandOver, NoSavefileOfPrime95IsDestroyed) {
  const std::string line = "Pminus1=1,2,1433,-1,50000,0";
  for (const std::string& further :
       {realSave("in-stage-1"), realSave("in-stage-2"), encodePrime95Save(1433, 50000, 5)}) {
    peer.write("m0001433", further);
    EXPECT_EQ(handOver(line), ExitStatus::success);
    EXPECT_EQ(peer.read("m0001433"), further);
    EXPECT_TRUE(std::filesystem::remove(peer / "worktodo.add"));
  }
  peer.write("m0001433", "of a later Prime95");
  EXPECT_EQ(handOver(line), ExitStatus::workLeft);
  EXPECT_THAT(filesIn(peer.path()), ElementsAre("m0001433"));
  peer.write("m0001433", realSave("m0001433"));
  EXPECT_EQ(handOver(line), ExitStatus::success);
  EXPECT_EQ(peer.read("m0001433.B1-100"), realSave("m0001433"));
  EXPECT_EQ(readPrime95Save(peer / "m0001433").b1, 50000U);
}

// Before Tyto starts again, Prime95 does nothing, or takes the line, or finishes it and keeps no savefile.
TEST_F(HandOver, AKillAtEachFileOperation) {
  const std::string line = "Pminus1=" + handedAid + ",1,2,733,-1,50000,400000\n";
  unsigned killsAfterTheLine = 0;
  int operation = 0, step = 0;
  for (bool died = true; died;) {
    WorkerRig rig;
    const TempFolder prime95;
    rig.folder.write("worktodo.txt", line);
    const std::vector<std::string> flags{"-mprimeDir", prime95.path().string(), "-exportStage1", "lines"};
    died = diesAtFileOperation(rig, operation, flags);
    const bool handed = prime95.has("worktodo.add");
    killsAfterTheLine += handed;
    if (handed) {
      ASSERT_EQ(prime95.read("m0000733"), handedSave());
    }
    if (step == 1) rename(prime95 / "worktodo.add", prime95 / "worktodo.txt");
    if (step == 2) {
      for (const char* name : {"worktodo.add", "m0000733"}) remove(prime95 / name);
      prime95.write("results.json.txt", R"({"status":"NF", "exponent":733, "worktype":"P-1", "b1":50000, )"
                                        R"("b2":400470, "aid":")" +
                                            handedAid + "\"}\n");
    }
    ASSERT_EQ(rig.run(flags), ExitStatus::success);
    ASSERT_EQ(prime95.read("worktodo.add"), step == 0 ? line : "") << operation << '\n' << rig.log();
    ASSERT_EQ(prime95.read("m0000733"), step == 2 ? "" : handedSave());
    ASSERT_EQ(splitLines(rig.folder.read("lines")).size(), 1U);
    ASSERT_EQ(rig.folder.read("worktodo.txt") + rig.folder.read("results.txt"), "");
    step = handed ? (step + 1) % 3 : 0;
    operation += step == 0;
  }
  EXPECT_GT(killsAfterTheLine, 9U);
}

TEST_F(HandOver, TytoGoesOnFromEverySavefileWithAFinishedStage1) {
  for (const char* name : {"m0001433", "between-stages", "in-stage-2"}) {
    folder.write("results.txt", "");
    ASSERT_EQ(import1433(realSave(name), {"-B2", "400000", "-factors", knownOf1433, "-depth", "30"}),
              ExitStatus::success);
    EXPECT_EQ(result("factors"), "[\"" + factorOf1433 + "\"]") << name;
    EXPECT_EQ(result("b1"), "100");
    EXPECT_EQ(result("known-factors"), R"(["20063","53101249"])");
  }
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("below 2^30"), Not(HasSubstr(" P1 "))));
}

TEST_F(HandOver, WorkLinesBuildOnWhatPrime95sFolderHas) {
  peer.write("m0000733.bu", realSave("m0000733"));
  folder.write("worktodo.txt", "Pminus1=1,2,733,-1,60000,400000\nPminus1=1,2,523,-1,100,100\n");
  ASSERT_EQ(run({"-importStage1", peer.path().string()}), ExitStatus::success);
  EXPECT_THAT(results(), ElementsAre("P-1 733 F", "P-1 523 NF"));
  EXPECT_THAT(log(), testing::AllOf(HasSubstr("extending B1=50000"), HasSubstr("holds no P-1 of M523")));
}

TEST_F(HandOver, WhatCannotBeBuiltOnIsRefused) {
  const std::string save = realSave("m0001433");
  const std::string line = encodeResumeLine({.exponent = 1433, .b1 = 100, .x = 5});
  std::string flipped = save;
  flipped[100] ^= 1;
  for (const auto& [contents, cause] : std::vector<std::pair<std::string, std::string>>{
           {realSave("in-stage-1"), "no finished stage 1"},
           {realSave("m0000733"), "holds no P-1 of M1433"},
           {flipped, "checksum"},
           {save.substr(0, save.size() - 1), "cut short"},
           {std::string{save}.replace(4, 1, "\x09"), "version, 9"},
           {"\n" + line.substr(0, 40), "stage1:2 is no sound resume line"},
           {encodeResumeLine({.exponent = 1433, .b1 = 100, .x = 1024}), "comes to 0 or 1"},
           {encodeResumeLine({.exponent = 1433, .b1 = 2'000'000'000, .x = 5}), "Tyto takes 2 to"}}) {
    folder.write("gpuowl.log", "");
    EXPECT_EQ(import1433(contents), ExitStatus::input) << cause;
    EXPECT_THAT(log(), HasSubstr(cause));
  }
  EXPECT_THAT(results(), IsEmpty());
}

TEST(Prime95Save, HasTheNameThatPrime95Gives) {
  for (const auto& [exponent, name] : std::map<std::uint32_t, std::string>{
           {9999991, "m9999991"},
           {10000019, "mA000019"},
           {34999969, "mY999969"},
           {35000011, "m0A00011"},
           {60999977, "m9Z99977"},
           {61000021, "m00B0021"},
           {79999987, "m99T9987"},
           {80000023, "m80000023"},
       }) {
    EXPECT_EQ(prime95SaveName(exponent), name);
  }
}

class WithGmpEcm : public HandOver {
protected:
  void SetUp() override {
    if (!findProgram("ecm", peer.path())) GTEST_SKIP() << "GMP-ECM is not installed";
  }
  // What it prints.
  std::string ecm(const std::string& number, const std::string& arguments) const {
    const std::string command =
        fmt::format("cd '{}' && echo '{}' | ecm -pm1 {}", peer.path().string(), number, arguments);
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> output{popen(command.c_str(), "r"), pclose};
    std::string text(10'000, ' ');
    return text.substr(0, std::fread(text.data(), 1, text.size(), output.get()));
  }
};

TEST_F(WithGmpEcm, ItsStage2FindsTheFactorAfterTytosStage1) {
  folder.write("worktodo.txt", "Pminus1=1,2,733,-1,200,200\nPminus1=1,2,1433,-1,100,100,\"" + knownOf1433 + "\"\n");
  ASSERT_EQ(run({"-exportStage1", (peer / "lines").string()}), ExitStatus::success);
  EXPECT_THAT(results(), ElementsAre("P-1 733 NF", "P-1 1433 NF"));
  EXPECT_THAT(ecm("", "-resume lines 1 400000"),
              testing::AllOf(HasSubstr("step 2: " + factorOf733), HasSubstr("step 2: " + factorOf1433)));
}

// GMP-ECM leaves p out of its exponent, and p is above B1. The factors that its number lacks are found too.
TEST_F(WithGmpEcm, TytosStage2FindsTheFactorAfterItsStage1) {
  const std::string cofactor = mpz_class{mersenne(1433) / 20063 / 53101249}.get_str();
  for (const std::string& number : {std::string{"2^1433-1"}, std::string{"(2^1433-1)/20063/53101249"}, cofactor}) {
    remove(peer / "lines");
    ecm(number, "-x0 5 -savea lines 20 1");
    ecm(number, "-x0 12345 -savea lines 100 1");
    folder.write("results.txt", "");
    ASSERT_EQ(import1433(peer.read("lines")), ExitStatus::success) << log();
    EXPECT_EQ(result("factors"), R"(["20063","53101249",")" + factorOf1433 + "\"]");
    EXPECT_EQ(result("b1"), "100");
  }
  EXPECT_THAT(log(), Not(HasSubstr(" P1 ")));
}

}  // namespace
}  // namespace tyto
