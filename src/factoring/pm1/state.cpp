#include "factoring/pm1/state.h"

#include <algorithm>

#include "engine/mersenne.h"
#include "support/errors.h"

namespace tyto {
namespace {

constexpr std::uint64_t stateVersion = 1;
constexpr std::uint64_t maxPoint = 2 * Pm1Job::maxB2;

void requireSound(bool holds, const char* what) {
  if (!holds) throw DamagedFile{fmt::format("its {} is impossible", what)};
}

// One integer of 64-bit digits, lowest first: the first point and the count of each pass.
mpz_class packPasses(const std::vector<Pass>& passes) {
  static_assert(sizeof(Pass) == 16);
  mpz_class packed;
  mpz_import(packed.get_mpz_t(), 2 * passes.size(), -1, 8, 0, 0, passes.data());
  return packed;
}

std::vector<Pass> unpackPasses(const mpz_class& packed) {
  std::vector<Pass> passes((bitLength(packed) + 127) / 128);
  if (!passes.empty()) mpz_export(passes.data(), nullptr, -1, 8, 0, 0, packed.get_mpz_t());
  return passes;
}

Stage1Progress readStage1(const SaveFile& save, const Pm1State& state) {
  Stage1Progress progress{save.number("climbFrom"), save.number("climbTo", Pm1Job::maxB1), save.number("climbDone"),
                          save.residue("climbValue", state.exponent)};
  requireSound((progress.from == 0 || progress.from == state.b1) &&
                   progress.to > std::max<std::uint64_t>(state.b1, 1) && progress.value != 0,
               "stage 1");
  return progress;
}

Coverage readCoverage(const SaveFile& save) {
  Coverage rest;
  rest.roots.primorial = save.number("primorial", primorials.back());
  requireSound(std::count(primorials.begin(), primorials.end(), rest.roots.primorial) == 1, "primorial");
  rest.roots.mask = save.number("roots", RootSet::whole(rest.roots.primorial).mask);
  rest.b2 = save.number("restB2", Pm1Job::maxB2);
  requireSound(rest.roots.size() % 2 == 0 && save.has("passes"), "polynomial");
  rest.passes = unpackPasses(save.fields.at("passes"));
  const auto possible = [lowest = rest.roots.lowestPoint(), step = rest.roots.primorial](const Pass& pass) {
    return pass.first >= lowest && pass.first < maxPoint && pass.points > 0 && pass.points < maxPoint / step;
  };
  requireSound(!rest.passes.empty() && std::all_of(rest.passes.begin(), rest.passes.end(), possible), "list of passes");
  return rest;
}

}  // namespace

void Pm1State::finishStage1(std::uint64_t bound, mpz_class residue) {
  b1 = bound;
  x = std::move(residue);
  stage1.reset();
  restartStage2();
}

void Pm1State::restartStage2() {
  b2From = b2Done = b1;
  finishRange(b1);
}

void Pm1State::finishRange(std::uint64_t b2) {
  if (b2 == b2From) b2From = b1;
  b2Done = std::max(b2Done, b2);
  rest.reset();
  pointsDone = 0;
}

SaveFile toSaveFile(const Pm1State& state) {
  SaveFile save{fmt::format("TYTO P-1 N=1*2^{}-1 B1={} B2={}", state.exponent, state.b1, state.b2Done)};
  save.set("pm1Version", stateVersion);
  save.set("exponent", state.exponent);
  save.set("serial", state.serial);
  save.set("jobKey", state.jobKey);
  save.set("wantedB1", state.wanted.b1);
  save.set("wantedB2", state.wanted.b2);
  save.set("b1", state.b1);
  save.set("b2From", state.b2From);
  save.set("b2Done", state.b2Done);
  save.set("productB2", state.productB2);
  save.set("pointsDone", state.pointsDone);
  save.set("errors", state.tally.errors);
  save.set("words", state.words);
  save.fields["x"] = state.x;
  save.fields["product"] = state.product;
  if (state.base != 3) save.fields["base"] = state.base;
  if (state.stage1) {
    save.set("climbFrom", state.stage1->from);
    save.set("climbTo", state.stage1->to);
    save.set("climbDone", state.stage1->done);
    save.fields["climbValue"] = state.stage1->value;
  }
  if (state.rest) {
    save.set("primorial", state.rest->roots.primorial);
    save.set("roots", state.rest->roots.mask);
    save.set("restB2", state.rest->b2);
    save.fields["passes"] = packPasses(state.rest->passes);
  }
  return save;
}

Pm1State toPm1State(const SaveFile& save, std::uint32_t exponent) {
  if (save.number("pm1Version") > stateVersion) {
    throw InputError{fmt::format("the P-1 save of {} is from a later release of Tyto; run that release", exponent)};
  }
  if (save.number("exponent") != exponent) throw DamagedFile{"it belongs to another exponent"};
  Pm1State state{exponent};
  state.serial = save.number("serial", INT64_MAX);
  state.jobKey = save.number("jobKey", UINT32_MAX);
  state.wanted = {save.number("wantedB1", Pm1Job::maxB1), save.number("wantedB2", Pm1Job::maxB2)};
  state.b1 = save.number("b1", Pm1Job::maxB1);
  state.b2Done = save.number("b2Done", Pm1Job::maxB2);
  state.b2From = save.number("b2From", state.b2Done);
  state.pointsDone = save.number("pointsDone", maxPoint);
  state.tally.errors = save.number("errors", UINT32_MAX);
  state.words = save.number("words", UINT32_MAX);
  state.x = save.residue("x", exponent);
  state.product = save.residue("product", exponent);
  requireSound(state.wanted.b1 >= 2 && (state.b1 == 0 || (state.b1 >= 2 && state.x != 0)), "B1");
  if (save.has("base")) state.base = save.fields.at("base");
  if (save.has("climbTo")) state.stage1 = readStage1(save, state);
  if (save.has("primorial")) state.rest = readCoverage(save);
  state.productB2 = save.has("productB2") ? save.number("productB2", Pm1Job::maxB2)
                    : state.rest          ? state.rest->b2
                                          : state.b2Done;
  return state;
}

}  // namespace tyto
