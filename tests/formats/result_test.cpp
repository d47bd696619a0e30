#include "formats/result.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace tyto {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const ResultOrigin plainOrigin{
    .version = "1.2", .system = {"Linux", "6.1", "x86_64"}, .timestamp = "2026-01-05 10:00:00"};

std::string resultOf(const std::string& line, const Findings& findings, const ResultOrigin& origin = plainOrigin) {
  return formatResult(parseWorkLine(line).assignment, findings, origin);
}

TEST(Result, CofactorWithProof) {
  const std::string aid(32, 'A');
  EXPECT_EQ(resultOf("PRP=" + aid + ",1,2,11,-1,\"23\"", {PrpFindings{true, 0x3f5, "03f5", {{3, "abc"}}}, 256, 17}),
            R"({"status":"P","exponent":11,"worktype":"PRP-3","res64":"00000000000003f5","res2048":"03f5",)"
            R"("residue-type":5,"shift-count":0,"error-code":"00F00000","errors":{"gerbicz":17},)"
            R"("proof":{"version":2,"power":3,"hashsize":64,"md5":"abc"},"known-factors":["23"],"fft-length":256,)"
            R"("program":{"name":"tyto","version":"1.2","port":8,)"
            R"("os":{"os":"Linux","version":"6.1","architecture":"x86_64"}},"format":"prpll","aid":")" +
                aid + R"(","timestamp":"2026-01-05 10:00:00"})");
}

TEST(Result, OtherKindsOfWork) {
  EXPECT_THAT(resultOf("PRP=11", {PrpFindings{}}), HasSubstr(R"("residue-type":1,)"));
  EXPECT_THAT(resultOf("Test=11", {LucasLehmerFindings{false, 0x6c8, 7}, 0, 0, 1, 2}),
              StartsWith(R"({"status":"C","exponent":11,"worktype":"LL","res64":"00000000000006c8","shift-count":7,)"
                         R"("error-code":"00000210",)"));
  EXPECT_THAT(resultOf("Pfactor=11", {Pm1Findings{4, {}, {23, 89}}}),
              StartsWith(R"({"status":"F","exponent":11,"worktype":"P-1","b1":4,"factors":["23","89"],)"));
  EXPECT_THAT(resultOf("Pfactor=13", {Pm1Findings{4, 9, {}}}),
              StartsWith(R"({"status":"NF","exponent":13,"worktype":"P-1","b1":4,"b2":9,"errors")"));
  EXPECT_THAT(resultOf("Cert=1,2,13,-1,5", {CertificateFindings{"ab"}}),
              StartsWith(R"({"worktype":"Cert","exponent":13,"sha3-hash":"ab","squarings":5,)"));
}

TEST(Result, NamesStayText) {
  const ResultOrigin origin{.version = "1", .user = "J\xC3\xBCrgen \"J\" \\\n", .computer = "caf\xE9"};
  EXPECT_THAT(resultOf("Test=13", {LucasLehmerFindings{}}, origin),
              HasSubstr(R"("user":"J\u00fcrgen \"J\" \\\n","computer":"caf\ufffd")"));
}

}  // namespace
}  // namespace tyto
