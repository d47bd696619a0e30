// Two kinds of lock: one that the operating system holds, and the lock files shared with AutoPrimeNet.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

#include "support/log.h"
#include "support/stop.h"

namespace tyto {

class NativeFile;

// Excludes other processes and other threads, and ends with its process however that dies.
// The file at `path` is created for the purpose and removed on release; one left by a crash holds nothing.
class ProcessLock {
public:
  // Nothing when the lock is held.
  static std::optional<ProcessLock> tryAcquire(const std::filesystem::path& path);
  ProcessLock(ProcessLock&&) noexcept;
  ProcessLock& operator=(ProcessLock&&) noexcept;
  ~ProcessLock();

private:
  ProcessLock(std::filesystem::path path, std::unique_ptr<NativeFile> file);

  std::filesystem::path path_;
  std::unique_ptr<NativeFile> file_;
};

// AutoPrimeNet's lock on a file: FILE.lck, created exclusively and removed to release.
class FileLock {
public:
  // AutoPrimeNet holds a lock across network calls, which time out well before this.
  static constexpr std::chrono::seconds defaultStaleAge{600};

  // Waits for the lock. A lock left by a dead Tyto on this host is taken over at once, and any other when it is
  // `staleAge` old. After a stop request it waits one more second, then throws Interrupted.
  FileLock(const std::filesystem::path& file, Log& log, const StopFlag& stop,
           std::chrono::seconds staleAge = defaultStaleAge);
  ~FileLock();

  // Removes the lock on `file` if a dead Tyto on this host left it. Never waits.
  static void removeAbandoned(const std::filesystem::path& file);

private:
  bool tryAcquire(Log& log, std::chrono::seconds staleAge);

  std::filesystem::path path_;
  std::optional<ProcessLock> guard_;  // held by the one Tyto thread that may create or break the lock file
};

}  // namespace tyto
