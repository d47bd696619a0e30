#include "support/locks.h"

#include <algorithm>
#include <thread>

#include "support/file_layer.h"
#include "support/files.h"
#include "support/native_file.h"
#include "support/system.h"

namespace tyto {
namespace {

std::string ownNote() { return fmt::format("tyto on {}\n", hostName()); }

bool hasOwnNote(const std::filesystem::path& lock) { return fileLayer().read(lock, 0, ownNote().size()) == ownNote(); }

}  // namespace

std::optional<ProcessLock> ProcessLock::tryAcquire(const std::filesystem::path& path) {
  auto file = std::make_unique<NativeFile>(path, NativeFile::Mode::Append);
  if (!file->tryLock()) return std::nullopt;
  return ProcessLock{path, std::move(file)};
}

ProcessLock::ProcessLock(std::filesystem::path path, std::unique_ptr<NativeFile> file)
    : path_{std::move(path)}, file_{std::move(file)} {}

ProcessLock::ProcessLock(ProcessLock&&) noexcept = default;

ProcessLock& ProcessLock::operator=(ProcessLock&& other) noexcept {
  ProcessLock taken{std::move(other)};
  path_.swap(taken.path_);
  file_.swap(taken.file_);
  return *this;
}

ProcessLock::~ProcessLock() {
  if (!file_) return;
#ifdef _WIN32
  file_.reset();  // Windows removes only files that nobody has open; elsewhere the name must go before the lock does.
#endif
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

FileLock::FileLock(const std::filesystem::path& file, Log& log, const StopFlag& stop, std::chrono::seconds staleAge)
    : path_{withSuffix(file, ".lck")} {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  const auto start = Clock::now();
  auto lastUnstopped = start;
  bool announced = false;
  for (auto pause = 1ms; !tryAcquire(log, staleAge); pause = std::min(2 * pause, 50ms)) {
    const auto now = Clock::now();
    if (!stop.requested()) lastUnstopped = now;
    if (now - lastUnstopped > 1s) throw Interrupted{};
    if (!announced && now - start > 5s) {
      log.print("Waiting for another program to release {}; it counts as abandoned once it is {} s old", path_.string(),
                staleAge.count());
      announced = true;
    }
    std::this_thread::sleep_for(pause);
  }
}

bool FileLock::tryAcquire(Log& log, std::chrono::seconds staleAge) {
  if (!guard_) guard_ = ProcessLock::tryAcquire(withSuffix(path_, ".guard"));
  if (!guard_) return false;
  if (fileLayer().createNew(path_, ownNote())) return true;

  std::error_code released;
  const auto written = std::filesystem::last_write_time(path_, released);
  if (released) return false;
  // A date far ahead comes from a clock that has since been set back.
  const bool old = std::chrono::abs(std::filesystem::file_time_type::clock::now() - written) >= staleAge;
  if (!old && !hasOwnNote(path_)) return false;
  log.print("Removing the abandoned lock {}", path_.string());
  removeFile(path_);
  return fileLayer().createNew(path_, ownNote());
}

void FileLock::removeAbandoned(const std::filesystem::path& file) {
  const auto path = withSuffix(file, ".lck"), guardPath = withSuffix(path, ".guard");
  if (std::error_code ignored; !std::filesystem::exists(guardPath, ignored)) return;
  if (const auto guard = ProcessLock::tryAcquire(guardPath); guard && hasOwnNote(path)) removeFile(path);
}

FileLock::~FileLock() {
  std::error_code ignored;  // A lock file that stays is taken over as abandoned.
  std::filesystem::remove(path_, ignored);
}

}  // namespace tyto
