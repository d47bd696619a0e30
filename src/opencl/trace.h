// The timeline of -trace, in the Chrome trace format that Perfetto opens. It holds the first launches of a run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace tyto {

// Thread-safe. Devices show as processes and their queues as threads.
class Trace {
public:
  static constexpr std::size_t mostLaunches = 100'000;  // about 10 MB

  // Devices that name the same file share one timeline, as do those opened later. Throws FileError.
  static std::shared_ptr<Trace> open(const std::filesystem::path& path);
  explicit Trace(std::filesystem::path path) : path_{std::move(path)} {}

  unsigned newTrack();
  bool full() const;
  void add(unsigned device, unsigned track, const std::string& label, std::uint64_t startNanoseconds,
           std::uint64_t endNanoseconds);
  void save();  // if anything is new; throws FileError

private:
  const std::filesystem::path path_;
  mutable std::mutex mutex_;
  std::map<unsigned, std::uint64_t> origins_;  // each device has its own clock
  std::string events_;
  std::size_t launches_ = 0;
  unsigned tracks_ = 0;
  bool saved_ = false;
};

}  // namespace tyto
