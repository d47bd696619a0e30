// The entry points for libFuzzer. The first byte of an input picks the parser.
#include <fmt/format.h>

#include <cstdint>

#include "formats/savefile.h"
#include "fuzz/targets.h"
#include "support/errors.h"
#include "support/files.h"

namespace tyto {
namespace {

std::vector<FuzzTarget> fuzzTargets;

}  // namespace
}  // namespace tyto

// Puts the seeds in the corpus, if the last argument is that folder. A seed that its parser refuses ends the run.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  tyto::fuzzTargets = tyto::textTargets();
  for (const tyto::FuzzTarget& target : tyto::binaryTargets()) tyto::fuzzTargets.push_back(target);
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!is_directory(corpus)) return 0;
  int count = 0;
  char selector = 0;
  for (const tyto::FuzzTarget& target : tyto::fuzzTargets) {
    for (const std::string& seed : target.seeds) {
      target.run(seed);
      tyto::replaceFile(corpus / fmt::format("seed-{}", count++), selector + seed);
    }
    ++selector;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    tyto::fuzzTargets[data[0] % tyto::fuzzTargets.size()].run({reinterpret_cast<const char*>(data) + 1, size - 1});
  } catch (const tyto::InputError&) {
  } catch (const tyto::DamagedFile&) {
  }
  return 0;
}
