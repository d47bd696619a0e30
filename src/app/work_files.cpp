#include "app/work_files.h"

#include "app/work_place.h"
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
    createFolders(stateFolder(path.parent_path()));
    const FileLock stagedLock{stateFolder(path.parent_path()) / staged.filename(), log_, stop_};
    appendStaged(path, staged);
    if (const FileLock lock{added, log_, stop_}; fs::exists(added)) renameFile(added, staged);
    appendStaged(path, staged);
  }
}

// A last line in the staged file records where its lines go, so that after a crash they can be looked for there.
void WorkFiles::appendStaged(const fs::path& path, const fs::path& staged) {
  const auto contents = readFileIfExists(staged, maxTextFileBytes);
  if (!contents) return;
  constexpr std::string_view note = "\n# Tyto is appending these lines at byte ";
  const std::string_view added = std::string_view{*contents}.substr(0, contents->find(note));
  const FileLock lock{path, log_, stop_};
  const auto file = load(path);
  const std::string& text = file->text();
  const auto start = added.size() == contents->size()
                         ? std::nullopt
                         : parseNumber<std::size_t>(trimmed(contents->substr(contents->rfind(note) + note.size())));
  if (!start || !text.starts_with(appendWork(text.substr(0, *start), added))) {
    appendToFile(staged, fmt::format("{}{}\n", note, text.size()));
    replaceFile(path, appendWork(text, added));
  }
  removeFile(staged);
}

}  // namespace tyto
