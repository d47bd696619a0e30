// Roots of unity and weights of a field, computed on the host in the bit patterns that the kernels read.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "transform/field.h"
#include "transform/kernel_source.h"

namespace tyto {

// The two pieces of kernels/field/storage.cl.
struct ElemBits {
  std::array<std::uint64_t, 2> wide;
  std::uint64_t narrow;
};

class PartConstants;

// Roots of different orders are powers of one another, also between objects of this class.
class FieldConstants {
public:
  // The field must have roots of that order.
  FieldConstants(const Field& field, std::uint32_t order);
  ~FieldConstants();

  // The k-th power of the root, over `divisor`.
  ElemBits root(std::int64_t k, std::uint32_t divisor = 1) const;
  // 2^(k / order), and as the imaginary part its inverse; in floating point the inverse is also over `divisor`.
  ElemBits weight(std::int64_t k, std::uint32_t divisor = 1) const;

  // Sets what kernels/fft/butterflies.cl needs for these radices, which must divide the order.
  void defineButterflies(Defines& defines, const std::set<std::uint32_t>& radices,
                         const std::set<std::uint32_t>& moreOrders = {}) const;

private:
  template <typename Get>
  ElemBits ofBothParts(Get get) const;

  const Field& field_;
  std::uint32_t order_;
  std::unique_ptr<const PartConstants> main_, second_;
};

// As constantElem reads them.
std::string constantList(const std::vector<ElemBits>& elems);
// As tableElem reads them, with TABLE_ELEMS their number.
std::vector<std::uint64_t> tableWords(const Field& field, const std::vector<ElemBits>& elems);

}  // namespace tyto
