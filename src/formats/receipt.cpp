#include "formats/receipt.h"

#include <nlohmann/json.hpp>

#include "support/hashes.h"

namespace tyto {

constexpr int receiptVersion = 1;

std::string formatReceipt(const Receipt& receipt) {
  const nlohmann::json body{{"work", formatWorkLine(receipt.work)},
                            {"workFile", receipt.workFile},
                            {"copies", receipt.copies},
                            {"result", receipt.result},
                            {"resultsSize", receipt.resultsSize},
                            {"proof", receipt.proof},
                            {"fromP1", receipt.fromP1},
                            {"positive", receipt.positive}};
  return nlohmann::json{{"version", receiptVersion}, {"receipt", body}, {"crc32", crc32(body.dump())}}.dump(2) + '\n';
}

std::optional<Receipt> parseReceipt(std::string_view text) {
  try {
    const auto json = nlohmann::json::parse(text);
    const auto& body = json.at("receipt");
    if (json.at("version") != receiptVersion || json.at("crc32") != crc32(body.dump())) return {};
    const WorkLine line = parseWorkLine(body.at("work").get<std::string>());
    if (line.lineClass != LineClass::task) return {};
    return Receipt{line.assignment,        body.at("workFile"), body.at("copies"), body.at("result"),
                   body.at("resultsSize"), body.at("proof"),    body.at("fromP1"), body.at("positive")};
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

}  // namespace tyto
