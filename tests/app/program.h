// Runs the built program as a child process.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "app/rig.h"
#include "helpers/faulty_files.h"

namespace tyto {

class Child {
public:
  // Works in `folder`. `environment` holds NAME=value settings; `screen` takes the place of standard output.
  Child(const TempFolder& folder, std::vector<std::string> words, std::vector<std::string> environment = {},
        const char* screen = nullptr, const std::vector<int>& closed = {}) {
    words.insert(words.begin(), {TYTO_PROGRAM, "-dir", folder.path().string(), "-cacheDir", TYTO_TEST_CACHE});
    std::vector<char*> arguments, variables;
    for (auto& word : words) arguments.push_back(word.data());
    for (auto& setting : environment) variables.push_back(setting.data());
    for (char** inherited = environ; *inherited; ++inherited) variables.push_back(*inherited);
    arguments.push_back(nullptr);
    variables.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, screen ? screen : (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    for (const int descriptor : closed) posix_spawn_file_actions_addclose(&actions, descriptor);
    // A test that runs under nohup would pass on an ignored HUP.
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    const int error = posix_spawn(&pid_, TYTO_PROGRAM, &actions, &attributes, arguments.data(), variables.data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) throw std::system_error{error, std::generic_category(), TYTO_PROGRAM};
  }
  ~Child() { end(SIGKILL); }

  // The exit status, or minus the signal that ended it.
  int wait() {
    if (int status = 0; !status_ && waitpid(pid_, &status, 0) == pid_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    }
    return status_.value_or(-1);
  }
  int end(int signal) {
    if (!status_) kill(pid_, signal);
    return wait();
  }

  pid_t pid() const { return pid_; }
  std::string out() const { return streams_.read("out"); }
  std::string err() const { return streams_.read("err"); }
  bool prints(std::string_view text) const {
    return eventually([&] { return (out() + err()).find(text) != std::string::npos; });
  }

private:
  TempFolder streams_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

// False if the worker finishes first.
inline bool diesAtFileOperation(WorkerRig& rig, int operation, const std::vector<std::string>& flags) {
  const pid_t child = fork();
  if (child == 0) {
    FaultyFiles files;
    files.crashAt = operation;
    files.crash = [] { raise(SIGKILL); };
    _exit(static_cast<int>(rig.run(flags)));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status);
}

inline std::vector<std::string> standIn(const std::string& settings) {
  return {"LD_PRELOAD=" TYTO_STAND_IN_LIBRARY, "TYTO_STAND_IN=" + settings};
}

inline std::vector<std::string> onGmp(std::vector<std::string> words = {}) {
  words.insert(words.end(), {"-device", "gmp"});
  return words;
}

}  // namespace tyto
