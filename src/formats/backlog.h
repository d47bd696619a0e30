// A work file less the lines that are finished. Looking a line up and striking it out take no pass over the file.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "formats/work_file.h"

namespace tyto {

// Thread-safe. The lines that it returns live as long as it does.
class Backlog {
public:
  using Line = WorkFile::Line;

  explicit Backlog(WorkFile file = {});

  const WorkFile& file() const { return file_; }  // with the struck lines
  std::string text() const;                       // without them
  bool isStruck(const Line& line) const { return struck_[&line - file_.lines().data()]; }

  std::size_t count(const Assignment& work) const;
  // The line for the same work, by preference with the same assignment ID; null if there is none.
  const Line* find(const Assignment& work) const;
  // A test with the exponent and the assignment ID of `p1`; null if there is none.
  const Line* findTest(const Assignment& p1) const;
  // Strikes out the line that `find` gives, unless there are fewer than `copies` for that work.
  void strike(const Assignment& work, std::size_t copies);

private:
  struct WorkOrder {
    bool operator()(const Assignment* a, const Assignment* b) const { return a->workBefore(*b); }
  };

  const WorkFile file_;
  std::vector<std::atomic<bool>> struck_;
  mutable std::mutex mutex_;
  std::map<const Assignment*, std::vector<const Line*>, WorkOrder> open_;  // the first line of each is at the back
};

}  // namespace tyto
