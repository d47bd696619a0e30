#include "formats/work_file.h"

#include <gtest/gtest.h>

#include <random>

#include "formats/done_list.h"
#include "support/errors.h"

namespace tyto {
namespace {

Assignment workOf(const std::string& line) { return parseWorkLine(line).assignment; }

TEST(WorkFile, EditsLeaveEveryOtherByte) {
  const WorkFile file{"\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=523,60,0\r\nnonsense\rPRP=607"};
  const Backlog backlog{file};
  const auto without = [&](const char* line) { return file.without(*backlog.find(workOf(line))); };
  EXPECT_EQ(without("PRP=521"), "\xEF\xBB\xBF[Worker #1]\r\n\r\n; note\nTest=523,60,0\r\nnonsense\rPRP=607");
  EXPECT_EQ(without("PRP=607"), "\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=523,60,0\r\nnonsense\r");
  const Assignment test = workOf("Test=523,60,0");
  EXPECT_EQ(file.replacing(*backlog.find(test), test.afterP1()),
            "\xEF\xBB\xBF[Worker #1]\r\n  prp = 521\r\n\r\n; note\nTest=N/A,523,60,1\r\nnonsense\rPRP=607");
  EXPECT_EQ(backlog.find(workOf("PRP=607"))->number, 7U);
}

TEST(Backlog, PrefersTheLineWithTheSameAid) {
  const std::string mine = "PRP=" + std::string(32, 'B') + ",521";
  const Backlog file{WorkFile{"PRP=" + std::string(32, 'A') + ",521\n" + mine + "\nTest=521\n"}};
  EXPECT_EQ(file.count(workOf(mine)), 2U);
  EXPECT_EQ(file.find(workOf(mine))->number, 2U);
  EXPECT_EQ(file.find(workOf("PRP=521"))->number, 1U);
  EXPECT_EQ(file.find(workOf("PRP=523")), nullptr);
}

TEST(Backlog, FindsTheTestOfAnAssignment) {
  const std::string a(32, 'A'), b(32, 'B');
  const Backlog backlog{WorkFile{"Pfactor=" + a + ",521\nPRP=" + b + ",521\nPRP=" + a + ",509\nTest=" + a + ",521\n" +
                                 "Pfactor=" + b + ",509\nPRP=" + a + ",523\n"}};
  EXPECT_EQ(backlog.findTest(workOf("Pfactor=" + a + ",521"))->number, 4U);
  EXPECT_EQ(backlog.findTest(workOf("Pfactor=" + b + ",521"))->number, 2U);
  EXPECT_EQ(backlog.findTest(workOf("Pfactor=" + b + ",509")), nullptr);
}

std::string textAfter(const std::string& list, const std::string& text) {
  Backlog backlog{WorkFile{text}};
  applyDoneList(list, backlog);
  return backlog.text();
}

TEST(DoneList, StrikesOneLineForEachEntryThatStillHasItsCopies) {
  const std::string list = "0123456789abcdef\n[3 PRP=521]\n[1 Test=13]\n[2 PRP=521]\n";
  EXPECT_EQ(textAfter(list, "# a\r\n521\nPRP=521\r\n\nPRP=13\nprp=521\nTest=13"), "# a\r\n\nPRP=13\nprp=521\n");
  EXPECT_EQ(textAfter(list, "prp=521\n"), "prp=521\n");
}

TEST(DoneList, IgnoresWhatLiesAboveTheMarkOfTheText) {
  const std::string text = "PRP=521\nPRP=523\n", list = "[1 PRP=521]\n" + doneMark(text) + "\n[1 PRP=523]\n";
  EXPECT_EQ(textAfter(list, text), "PRP=521\n");
  EXPECT_EQ(textAfter(list, "PRP=521\n" + text), "PRP=521\n");
}

TEST(DoneList, IgnoresAnEntryThatWasCutShort) {
  const std::string cofactor = "PRP=1,2,11,-1,\"23\"", text = "PRP=11\n" + cofactor + '\n';
  const std::string entry = doneEntry(workOf(cofactor), 1);
  EXPECT_EQ(textAfter(entry + '\n', text), "PRP=11\n");
  for (std::size_t size = 0; size < entry.size(); ++size)
    EXPECT_EQ(textAfter(entry.substr(0, size) + '\n', text), text);
  Backlog backlog;
  EXPECT_EQ(applyDoneList("[1 PRP=11]\n[1 PR", backlog), 11U);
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
