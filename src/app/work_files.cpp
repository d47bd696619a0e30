#include "app/work_files.h"

#include "formats/text.h"
#include "support/files.h"
#include "support/locks.h"

namespace tyto {

namespace fs = std::filesystem;

std::shared_ptr<const WorkFile> WorkFiles::load(const fs::path& path) {
  const std::lock_guard lock{mutex_};
  std::string text = readFileIfExists(path, maxTextFileBytes).value_or("");
  auto& file = known_.try_emplace(path, std::make_shared<WorkFile>()).first->second;
  if (text == file->text()) return file;
  try {
    file = std::make_shared<WorkFile>(std::move(text), *file);
  } catch (const InputError& error) {
    throw InputError{fmt::format("{}: {}; split it", path.string(), error.what())};
  }
  for (const WorkFile::Line& line : file->lines()) {
    if (!line.isNew || line.content->remark.empty()) continue;
    stop_.throwIfRequested();
    log_.print("{}:{}: {}{}", path.string(), line.number, line.content->remark,
               line.content->lineClass == LineClass::task ? "" : "; the line is kept and skipped");
  }
  return file;
}

// Writers append whole lines or rename, so only a last line without an end can be half written.
std::shared_ptr<const WorkFile> WorkFiles::read(const fs::path& path) {
  auto file = load(path);
  if (file->text().empty() || file->text().ends_with('\n')) return file;
  const FileLock lock{path, log_, stop_};
  return load(path);
}

void WorkFiles::edit(const fs::path& path, const std::function<std::optional<std::string>(const WorkFile&)>& change) {
  const FileLock lock{path, log_, stop_};
  if (const auto text = change(*load(path))) replaceFile(path, *text);
}

// The added file is first renamed, so that its lock and the work file's are never held together.
void WorkFiles::takeAdditions(const fs::path& path) {
  const auto staged = fs::path{path}.replace_extension(".adding");
  for (const char* extension : {".add", ".add.txt"}) {
    const auto added = fs::path{path}.replace_extension(extension);
    if (!fs::exists(added) && !fs::exists(staged)) continue;
    const FileLock stagedLock{staged, log_, stop_};
    if (fs::exists(staged)) appendStaged(path, staged, true);
    if (const FileLock lock{added, log_, stop_}; fs::exists(added)) renameFile(added, staged);
    if (fs::exists(staged)) appendStaged(path, staged, false);
  }
}

void WorkFiles::appendStaged(const fs::path& path, const fs::path& staged, bool leftByCrash) {
  const std::string added = readFile(staged, maxTextFileBytes);
  const FileLock lock{path, log_, stop_};
  const auto file = load(path);
  const std::string text = appendWork(file->text(), added);
  const bool done = leftByCrash && file->text().ends_with(text.substr(appendWork(file->text(), "").size()));
  if (!done) replaceFile(path, text);
  removeFile(staged);
}

}  // namespace tyto
