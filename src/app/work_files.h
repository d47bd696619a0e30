// The work files on disk, which AutoPrimeNet, people and other workers change at any time.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "formats/work_file.h"
#include "support/log.h"
#include "support/stop.h"

namespace tyto {

// Thread-safe. Each line that cannot be run is logged when it first appears.
class WorkFiles {
public:
  WorkFiles(Log& log, const StopFlag& stop) : log_{log}, stop_{stop} {}

  // What the file holds now; no lines if it is missing.
  std::shared_ptr<const WorkFile> read(const std::filesystem::path& path);
  // Under AutoPrimeNet's lock, replaces the file's text by what `change` returns, if anything.
  void edit(const std::filesystem::path& path,
            const std::function<std::optional<std::string>(const WorkFile&)>& change);
  // Moves the lines of worktodo.add to the end of worktodo.txt, exactly once even across a crash.
  void takeAdditions(const std::filesystem::path& path);

private:
  std::shared_ptr<const WorkFile> load(const std::filesystem::path& path);
  void appendStaged(const std::filesystem::path& path, const std::filesystem::path& staged);

  Log& log_;
  const StopFlag& stop_;
  std::mutex mutex_;
  std::map<std::filesystem::path, std::shared_ptr<const WorkFile>> known_;
};

}  // namespace tyto
