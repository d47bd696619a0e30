#include "support/file_layer.h"

#include <atomic>
#include <system_error>

#include "support/errors.h"
#include "support/native_file.h"
#include "support/scope_exit.h"

namespace tyto {
namespace {

std::atomic<FileLayer*> substitutedLayer{nullptr};

std::atomic<std::uint64_t> writesBegun{0}, writesEnded{0};

// Until the end of the caller's scope.
auto countWrite(bool counts) {
  writesBegun += counts;
  return ScopeExit{[counts] { writesEnded += counts; }};
}

bool createWithNote(const std::filesystem::path& path, std::string_view note) {
  NativeFile file{path, NativeFile::Mode::CreateNew};
  try {
    if (file) file.write(note);
  } catch (const DiskFullError&) {  // The file serves its purpose empty too.
  }
  return static_cast<bool>(file);
}

}  // namespace

std::optional<std::uint64_t> FileLayer::size(const Path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  const std::uint64_t bytes = is_regular_file(status) ? std::filesystem::file_size(path, error) : 0;
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) return std::nullopt;
  if (error) throwFileError("read", path, error);
  return bytes;
}

std::vector<FileLayer::Path> FileLayer::list(const Path& folder) {
  std::vector<Path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry{folder, error}; !error && entry != end(entry);
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  if (error && error != std::errc::no_such_file_or_directory) throwFileError("read", folder, error);
  return paths;
}

std::optional<std::string> FileLayer::read(const Path& path, std::uint64_t offset, std::uint64_t bytes) {
  NativeFile file{path, NativeFile::Mode::Read};
  if (!file) return std::nullopt;
  return file.read(offset, bytes);
}

void FileLayer::write(const Path& path, std::string_view contents) {
  const auto counted = countWrite(synced_);
  NativeFile file{path, NativeFile::Mode::Replace};
  file.write(contents);
  if (synced_) file.sync();
}

void FileLayer::append(const Path& path, std::string_view contents) {
  const auto counted = countWrite(synced_);
  NativeFile file{path, NativeFile::Mode::Append};
  const std::uint64_t oldSize = file.size();
  try {
    file.write(contents);
    if (synced_) file.sync();
  } catch (const FileError&) {
    std::error_code ignored;
    std::filesystem::resize_file(path, oldSize, ignored);
    throw;
  }
}

bool FileLayer::createNew(const Path& path, std::string_view note) {
  std::error_code error;
  if (std::filesystem::exists(path, error)) return false;
  // A hard link is exclusive too, and brings the note with it in one step.
  const Path draft = Path{path} += ".tmp";
  std::filesystem::remove(draft, error);
  createWithNote(draft, note);
  std::filesystem::create_hard_link(draft, path, error);
  const bool linked = !error;
  std::filesystem::remove(draft, error);
  return linked || createWithNote(path, note);  // some file systems have no links
}

void FileLayer::rename(const Path& from, const Path& to) {
  const auto counted = countWrite(synced_);
  if (const auto error = renamePath(from, to)) throwFileError("rename " + from.string() + " to", to, error);
}

void FileLayer::remove(const Path& path) {
  const auto counted = countWrite(synced_);
  if (const auto error = removePath(path)) throwFileError("remove", path, error);
}

void FileLayer::createFolders(const Path& folder) {
  const auto counted = countWrite(synced_);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throwFileError("create the folder", folder, error);
}

void FileLayer::syncFolder([[maybe_unused]] const Path& folder) {
#ifndef _WIN32  // NTFS journals its folders, and Windows has no call to sync one.
  const auto counted = countWrite(synced_);
  if (!synced_) return;
  if (NativeFile file{folder, NativeFile::Mode::Read}) file.sync();
#endif
}

std::uint64_t FileLayer::freeBytes(const Path& folder) {
  std::error_code error;
  const auto space = std::filesystem::space(folder, error);
  if (error) throwFileError("find the free space in", folder, error);
  return space.available;
}

FileLayer& fileLayer() {
  static FileLayer real;
  FileLayer* const substitute = substitutedLayer;
  return substitute ? *substitute : real;
}

WriteCounts writeCounts() { return {writesEnded, writesBegun}; }

void substituteFileLayer(FileLayer* layer) { substitutedLayer = layer; }

}  // namespace tyto
