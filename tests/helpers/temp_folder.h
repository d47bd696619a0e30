// A folder that lasts as long as one test.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <string_view>

namespace tyto {

// Its reads and writes bypass the file layer, so injected faults do not touch them.
class TempFolder {
public:
  TempFolder() {
    do {
      path_ = std::filesystem::temp_directory_path() / ("tyto-test-" + std::to_string(std::random_device{}()));
    } while (!std::filesystem::create_directory(path_));
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  bool has(const std::filesystem::path& name) const { return std::filesystem::exists(path_ / name); }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view contents) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream{path_ / name, std::ios::binary} << contents;
    return path_ / name;
  }

  // Empty for a missing file.
  std::string read(const std::filesystem::path& name) const {
    std::ifstream file{path_ / name, std::ios::binary};
    return {std::istreambuf_iterator<char>{file}, {}};
  }

private:
  std::filesystem::path path_;
};

}  // namespace tyto
