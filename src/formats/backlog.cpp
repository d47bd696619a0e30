#include "formats/backlog.h"

#include <algorithm>

namespace tyto {
namespace {

auto findAid(const std::vector<const Backlog::Line*>& lines, const std::string& aid) {
  return std::find_if(lines.rbegin(), lines.rend(),
                      [&](const auto* line) { return line->content->assignment.aid == aid; });
}

auto preferAid(const std::vector<const Backlog::Line*>& lines, const std::string& aid) {
  const auto line = findAid(lines, aid);
  return line == lines.rend() ? lines.rbegin() : line;
}

}  // namespace

Backlog::Backlog(WorkFile file) : file_{std::move(file)}, struck_(file_.lines().size()) {
  for (auto line = file_.lines().rbegin(); line != file_.lines().rend(); ++line) {
    if (line->content->lineClass == LineClass::task) open_[&line->content->assignment].push_back(&*line);
  }
}

std::string Backlog::text() const {
  std::string kept;
  std::size_t start = 0;
  for (const Line& line : file_.lines()) {
    if (!isStruck(line)) continue;
    kept.append(file_.text(), start, line.offset - start);
    start = line.offset + line.size;
  }
  return kept.append(file_.text(), start);
}

std::size_t Backlog::count(const Assignment& work) const {
  const std::lock_guard lock{mutex_};
  const auto same = open_.find(&work);
  return same == open_.end() ? 0 : same->second.size();
}

const Backlog::Line* Backlog::find(const Assignment& work) const {
  const std::lock_guard lock{mutex_};
  const auto same = open_.find(&work);
  return same == open_.end() ? nullptr : *preferAid(same->second, work.aid);
}

const Backlog::Line* Backlog::findTest(const Assignment& p1) const {
  const std::lock_guard lock{mutex_};
  const Assignment first{.exponent = p1.exponent};  // of all work on the exponent; the tests come before the rest
  for (auto same = open_.lower_bound(&first); same != open_.end(); ++same) {
    const auto& [work, lines] = *same;
    if (work->exponent != p1.exponent || !work->isTest()) break;
    if (const auto line = findAid(lines, p1.aid); line != lines.rend()) return *line;
  }
  return nullptr;
}

void Backlog::strike(const Assignment& work, std::size_t copies) {
  const std::lock_guard lock{mutex_};
  const auto same = open_.find(&work);
  if (same == open_.end() || same->second.size() < copies) return;
  auto& lines = same->second;
  const auto line = preferAid(lines, work.aid);
  struck_[*line - file_.lines().data()] = true;
  lines.erase(std::prev(line.base()));
  if (lines.empty()) open_.erase(same);
}

}  // namespace tyto
