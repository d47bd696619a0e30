// A file layer, in use while it lives, that fills the disk or stops the program at a chosen operation.
#pragma once

#include <atomic>
#include <functional>

#include "support/errors.h"
#include "support/file_layer.h"

namespace tyto {

// Stands for the death of the process. It is no std::exception, so nothing on the way handles it.
struct SimulatedCrash {};

class FaultyFiles : public FileLayer {
public:
  FaultyFiles() { substituteFileLayer(this); }
  ~FaultyFiles() override { substituteFileLayer(nullptr); }

  std::function<bool(const Path&)> diskFullFor;  // writes and appends to the paths that it picks fail
  std::optional<std::uint64_t> reportedFreeBytes;
  // The change with this number (from 0) and all later ones throw SimulatedCrash; a write gets halfway first.
  std::optional<int> crashAt;
  std::function<void()> crash = [] { throw SimulatedCrash{}; };  // a child process may really die instead
  std::atomic<int> changes{0};                                   // attempted so far

  void write(const Path& path, std::string_view contents) override {
    const int number = changes++;
    const bool full = diskFullFor && diskFullFor(path);
    if (crashAt == number || (full && !crashed(number)))
      FileLayer::write(path, contents.substr(0, contents.size() / 2));
    if (crashed(number)) crash();
    if (full) throw diskFull(path);
    FileLayer::write(path, contents);
  }

  void append(const Path& path, std::string_view contents) override {
    countChange();
    if (diskFullFor && diskFullFor(path)) throw diskFull(path);
    FileLayer::append(path, contents);
  }

  bool createNew(const Path& path, std::string_view note) override {
    countChange();
    return FileLayer::createNew(path, note);
  }

  void rename(const Path& from, const Path& to) override {
    countChange();
    FileLayer::rename(from, to);
  }

  void remove(const Path& path) override {
    countChange();
    FileLayer::remove(path);
  }

  void createFolders(const Path& folder) override {
    countChange();
    FileLayer::createFolders(folder);
  }

  void syncFolder(const Path&) override { countChange(); }

  std::uint64_t freeBytes(const Path& folder) override {
    return reportedFreeBytes ? *reportedFreeBytes : FileLayer::freeBytes(folder);
  }

private:
  static DiskFullError diskFull(const Path& path) {
    return DiskFullError{"cannot write " + path.string() + ": No space left on device; free some disk space"};
  }
  bool crashed(int number) const { return crashAt && number >= *crashAt; }
  void countChange() {
    if (crashed(changes++)) crash();
  }
};

}  // namespace tyto
