// Checksums and digests of byte strings.
#pragma once

#include <nettle/md5.h>
#include <nettle/sha3.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace tyto {

// The CRC of zlib and Ethernet. Pass an earlier result as `previous` to continue it.
std::uint32_t crc32(std::string_view bytes, std::uint32_t previous = 0);

class Md5 {
public:
  Md5();
  Md5& update(std::string_view bytes);
  std::string digest();  // 16 raw bytes; starts afresh

private:
  md5_ctx context_;
};

// SHA3-256.
class Sha3 {
public:
  Sha3();
  Sha3& update(std::string_view bytes);
  std::string digest();  // 32 raw bytes; starts afresh

private:
  sha3_256_ctx context_;
};

// Two lower-case digits per byte.
std::string toHex(std::string_view bytes);

}  // namespace tyto
