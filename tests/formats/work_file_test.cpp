#include "formats/work_file.h"

#include <gtest/gtest.h>

#include <random>

#include "support/errors.h"

namespace tyto {
namespace {

Assignment workOf(const std::string& line) { return parseWorkLine(line).assignment; }

TEST(WorkFile, EditsLeaveEveryOtherByte) {
  const WorkFile file{"\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=523,60,0\r\nnonsense\rPRP=607"};
  const auto without = [&](const char* line) { return file.without(*file.find(workOf(line))); };
  EXPECT_EQ(without("PRP=521"), "\xEF\xBB\xBF[Worker #1]\r\n\r\n; note\nTest=523,60,0\r\nnonsense\rPRP=607");
  EXPECT_EQ(without("PRP=607"), "\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=523,60,0\r\nnonsense\r");
  const Assignment test = workOf("Test=523,60,0");
  EXPECT_EQ(file.replacing(*file.find(test), test.afterP1()),
            "\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=N/A,523,60,1\r\nnonsense\rPRP=607");
  EXPECT_EQ(file.find(workOf("PRP=607"))->number, 7U);
}

TEST(WorkFile, PrefersTheLineWithTheSameAid) {
  const std::string mine = "PRP=" + std::string(32, 'B') + ",521";
  const WorkFile file{"PRP=" + std::string(32, 'A') + ",521\n" + mine + "\nTest=521\n"};
  EXPECT_EQ(file.count(workOf(mine)), 2U);
  EXPECT_EQ(file.find(workOf(mine))->number, 2U);
  EXPECT_EQ(file.find(workOf("PRP=521"))->number, 1U);
  EXPECT_EQ(file.find(workOf("PRP=523")), nullptr);
}

TEST(WorkFile, ParsesOnlyNewLines) {
  const WorkFile earlier{"PRP=521\nnonsense\n"};
  const WorkFile later{"nonsense\nPRP=523\n", earlier};
  EXPECT_EQ(later.lines()[0].content, earlier.lines()[1].content);
  EXPECT_FALSE(later.lines()[0].isNew);
  EXPECT_TRUE(later.lines()[1].isNew);
}

TEST(WorkFile, ReadsAnEditedTextAsAFreshOne) {
  const auto describe = [](const WorkFile& file) {
    std::vector<std::tuple<std::size_t, std::size_t, std::size_t, LineClass, std::uint32_t>> lines;
    for (const auto& [number, offset, size, content, isNew] : file.lines()) {
      lines.emplace_back(number, offset, size, content->lineClass, content->assignment.exponent);
    }
    return lines;
  };
  const std::vector<std::string> pieces{"", "\n", "\r", "\r\n", "#", "1", "3", "PRP=521\n", "Test=13\r\n", "13\n"};
  std::mt19937 random{1};
  WorkFile file;
  for (int edit = 0; edit < 5000; ++edit) {
    std::string text = file.text();
    for (unsigned places = 1 + random() % 2; places > 0; --places) {
      const std::size_t at = random() % (text.size() + 1), length = random() % (text.size() / 12 + 1);
      text.replace(at, length, pieces[random() % pieces.size()]);
    }
    file = WorkFile{text, file};
    ASSERT_EQ(describe(file), describe(WorkFile{text})) << testing::PrintToString(text);
  }
}

TEST(WorkFile, RefusesMillionsOfLines) { EXPECT_THROW(WorkFile{std::string(2'000'000, '\n')}, InputError); }

TEST(WorkFile, AppendingNeverJoinsLines) {
  EXPECT_EQ(appendWork("A\r\nB",
                       "\xEF\xBB\xBF"
                       "C\n\nD"),
            "A\r\nB\r\nC\r\nD\r\n");
  EXPECT_EQ(appendWork("", "C\r\n"), "C\n");
}

}  // namespace
}  // namespace tyto
