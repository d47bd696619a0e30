#include "support/hashes.h"

#include <fmt/format.h>
#include <zlib.h>

namespace tyto {
namespace {

const std::uint8_t* octets(std::string_view bytes) { return reinterpret_cast<const std::uint8_t*>(bytes.data()); }

template <typename Context, typename Finish>
std::string finishDigest(Context& context, std::size_t size, Finish finish) {
  std::string digest(size, '\0');
  finish(&context, size, reinterpret_cast<std::uint8_t*>(digest.data()));
  return digest;
}

}  // namespace

std::uint32_t crc32(std::string_view bytes, std::uint32_t previous) {
  return bytes.empty() ? previous : crc32_z(previous, octets(bytes), bytes.size());  // zlib restarts on a null pointer
}

Md5::Md5() { md5_init(&context_); }

Md5& Md5::update(std::string_view bytes) {
  md5_update(&context_, bytes.size(), octets(bytes));
  return *this;
}

std::string Md5::digest() { return finishDigest(context_, MD5_DIGEST_SIZE, md5_digest); }

Sha3::Sha3() { sha3_256_init(&context_); }

Sha3& Sha3::update(std::string_view bytes) {
  sha3_256_update(&context_, bytes.size(), octets(bytes));
  return *this;
}

std::string Sha3::digest() { return finishDigest(context_, SHA3_256_DIGEST_SIZE, sha3_256_digest); }

std::string toHex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(octets(bytes), octets(bytes) + bytes.size(), ""));
}

}  // namespace tyto
