// P-1 and ECM through the built program, on the real kernels.
#include <nlohmann/json.hpp>

#include "app/program.h"

namespace tyto {
namespace {

// The factor is 2 * 4133 * 644 * 2099 + 1, so both bounds are needed to the last prime.
TEST(Pm1OnKernels, ResumesAndFindsAFactorInStage2) {
  const TempFolder folder;
  const auto run = [&folder](std::vector<std::string> words) {
    words.insert(words.end(),
                 {"-pm1", "4133", "-B1", "23", "-B2", "2099", "-fft", "fp64:4x4:1:4x4", "-time", "-yield"});
    Child child{folder, words};
    EXPECT_EQ(child.wait(), 0) << child.err();
    return child.out();
  };
  run({"-iters", "20"});
  EXPECT_FALSE(folder.has("results.txt"));
  const std::string last = run({});
  EXPECT_THAT(last, HasSubstr("resuming from"));
  EXPECT_THAT(last, HasSubstr("  convolve"));
  EXPECT_THAT(folder.read("results.txt"), HasSubstr(R"("b1":23,"b2":2099,"factors":["11173615097"])"));
  EXPECT_THAT(folder.read("results.txt"), HasSubstr(R"("gerbicz":0)"));
}

TEST(EcmOnKernels, ResumesAndFindsWhatTheHostFinds) {
  const auto resultOf = [](const std::vector<std::string>& arithmetic) {
    const TempFolder folder;
    for (const char* limit : {"50", "1000000"}) {
      std::vector<std::string> words{"-ecm", "10007", "-B1", "500", "-B2", "20000", "-sigma", "6", "-curves", "5"};
      words.insert(words.end(), {"-factors", "240169,60282169", "-iters", limit});
      words.insert(words.end(), arithmetic.begin(), arithmetic.end());
      Child child{folder, words};
      EXPECT_EQ(child.wait(), 0) << child.err();
    }
    return nlohmann::json::parse(folder.read("results.txt"));
  };
  const nlohmann::json onKernels = resultOf({"-fft", "fp64:4x4:1:4x4:FUSION=1"});
  EXPECT_EQ(onKernels.at("fft-length"), 512);
  EXPECT_EQ(onKernels.at("errors").at("invariant"), 0);
  EXPECT_EQ(onKernels.at("factors"), nlohmann::json::array({"136255313"}));
  EXPECT_EQ(onKernels.at("finds"), resultOf({"-device", "gmp"}).at("finds"));
}

}  // namespace
}  // namespace tyto
