// Built programs on disk, one checksummed file each. The least recently used go when the folder grows too large.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tyto {

// Processes may share a folder. `key` is everything that the binary depends on.
class ProgramCache {
public:
  explicit ProgramCache(std::filesystem::path folder, std::uint64_t mostBytes = std::uint64_t{256} << 20)
      : folder_{std::move(folder)}, mostBytes_{mostBytes} {}

  // Nothing when the entry is missing, unreadable or damaged.
  std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view binary) const;  // throws FileError

private:
  std::filesystem::path pathOf(std::string_view key) const;
  void evict() const;

  std::filesystem::path folder_;
  std::uint64_t mostBytes_;
};

}  // namespace tyto
