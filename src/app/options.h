// What the user asked for, from the command line and config.txt.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/work_line.h"
#include "opencl/device.h"
#include "primality/proof.h"
#include "tune/gpu_backend.h"

namespace tyto {

enum class Command { work, task, help, version, status, verify, selfTest, bench, tune, stress };

struct DeviceChoice {
  enum class By { best, all, index, uid, pci, host } by = By::best;
  std::vector<std::string> values = {};
};

struct Options {
  Command command = Command::work;
  Assignment task;                       // -prp, -ll, -pm1
  std::filesystem::path file;            // -verify, -selftest
  std::vector<std::uint32_t> exponents;  // -bench, -tune
  double stressMinutes = 0;
  bool json = false;

  std::filesystem::path folder = ".";
  std::filesystem::path pool, results;
  bool wait = false, smallestFirst = false;
  std::string user, computer;

  DeviceChoice devices;
  DeviceOptions device;
  GpuOptions gpu;
  std::optional<unsigned> workers;

  std::optional<std::uint64_t> iterations;
  std::uint64_t logStep = 0, blockLength = 0, jacobiStep = 0;  // 0 leaves the choice to the test
  unsigned savesKept = 4;
  std::optional<bool> keepSaves;
  bool safeLucasLehmer = false, progressBar = true;

  ProofOptions proof;
  bool keepProofResidues = false;

  std::optional<std::uint64_t> b1, b2;
  std::optional<double> b2Ratio;

  std::vector<std::string> notices;  // about flags that have no effect
};

// Reads the pool's config.txt, the work folder's, and `arguments`; the last one wins. Throws InputError.
Options readOptions(const std::vector<std::string>& arguments);

}  // namespace tyto
