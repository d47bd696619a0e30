// Questions to the operating system, and its signals.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

#include "support/stop.h"

namespace tyto {

// From now on INT, TERM and HUP request `stop`, which must outlive the program's threads. HUP stays ignored under
// nohup. A closed pipe or a file size limit makes a write fail instead of ending the program.
void stopOnSignals(StopFlag& stop);

bool isTerminal(std::FILE* stream);
std::string hostName();

// Sleeps with a precision well under a millisecond, which the standard library does not give on Windows.
void sleepFor(std::chrono::duration<double> time);

struct OperatingSystem {
  std::string name, version, architecture;  // such as Linux, 6.1.0-18-amd64 and x86_64
};
OperatingSystem operatingSystem();

std::uint64_t physicalMemoryBytes();

// Tyto's folder in the user's cache, not yet created; empty when the user has no home.
std::filesystem::path userCacheFolder();

// Of the card at an address such as 0000:03:00.0; empty when the system does not tell.
std::string pciSerialNumber(const std::string& address);

// Whether the dynamic loader can find and load the library `name`.
bool libraryExists(const std::string& name);

}  // namespace tyto
