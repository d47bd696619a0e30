#include "transform/cross_shape.h"

#include <algorithm>
#include <cmath>

namespace tyto {
namespace {

constexpr std::size_t maxCrossStages = 4;

// For each length, the descending list of radices with the fewest stages, and then the smallest first radix.
void listRadices(const Field& field, std::uint32_t mostLength, std::uint32_t mostRadix, Radices& radices,
                 std::map<std::uint32_t, CrossShape>& shapes) {
  for (std::uint32_t radix = 2; radix <= mostRadix; ++radix) {
    radices.push_back(radix);
    const std::uint32_t length = product(radices);
    if (radix != 13 && length <= mostLength && field.hasRootsOfOrder(length)) {
      const auto known = shapes.find(length);
      if (radices.size() > 1 && (known == shapes.end() || radices.size() < known->second.radices.size())) {
        shapes[length] = {radices};
      }
      if (radices.size() < maxCrossStages) listRadices(field, mostLength, radix, radices, shapes);
    }
    radices.pop_back();
  }
}

// More lanes make longer runs in memory, and more groups hide each other's waits for it. False if no lane fits.
bool fitGroups(CrossShape& shape, const Plan& plan, std::uint32_t localBytes) {
  // An odd inner radix needs no padding.
  const std::uint32_t smallest = shape.radices.back();
  const auto odd =
      std::find_if(shape.radices.rbegin(), shape.radices.rend(), [](auto r) { return r % 2 == 1 && r <= 9; });
  if (odd != shape.radices.rend()) std::swap(*odd, shape.radices.back());

  const auto groupsThatFit = [&] { return localBytes / (shape.tileElems() * plan.field->elemBytes()); };
  const auto groupsWanted = [&] { return shape.lanes > 4 ? 3U : shape.lanes > 2 ? 2U : 1U; };
  shape.lanes = 32;
  while (shape.lanes > 1 && (stripLanes(plan) % shape.lanes != 0 || groupsThatFit() < groupsWanted())) shape.lanes /= 2;
  if (groupsThatFit() == 0) return false;

  const std::uint32_t resident = 65536 / CrossShape::registers / 32;  // warps in a compute unit
  const std::uint32_t mostWarps = plan.ptx != 0 ? resident / std::min(groupsThatFit(), 3U) : 8;
  const std::uint32_t warps = (shape.lanes * shape.length() / smallest + 31) / 32;
  const std::uint32_t rounds = (warps + mostWarps - 1) / mostWarps;
  shape.threads = 32 * ((warps + rounds - 1) / rounds);
  return true;
}

}  // namespace

// Memory traffic, which short runs make dearer, and the arithmetic of three transforms.
double CrossShape::cost() const {
  const double traffic = 0.25 * (1 + 1.0 / lanes);
  return 2 + length() * (traffic + 0.03 * std::log2(length()) + 0.05 * radices.size());
}

std::uint32_t stripLanes(const Plan& plan) { return 2 * plan.tailPairs * plan.tail().length(); }

std::map<std::uint32_t, CrossShape> crossShapes(const Plan& plan, std::uint32_t localBytes) {
  const Field& field = *plan.field;
  std::map<std::uint32_t, CrossShape> shapes;
  Radices radices;
  listRadices(field, localBytes / (2 * field.elemBytes()), field.narrow == Arithmetic::none ? 16 : 12, radices, shapes);
  for (auto shape = shapes.begin(); shape != shapes.end();) {
    shape = fitGroups(shape->second, plan, localBytes) ? std::next(shape) : shapes.erase(shape);
  }
  return shapes;
}

}  // namespace tyto
