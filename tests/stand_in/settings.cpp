#include <cstdlib>
#include <mutex>
#include <sstream>

#include "helpers/opencl_stand_in.h"
#include "stand_in/stand_in.h"

namespace tyto::stand_in {
namespace {

std::mutex settingsMutex;
std::string currentSettings = std::getenv("TYTO_STAND_IN") ? std::getenv("TYTO_STAND_IN") : "";

}  // namespace

std::optional<std::string> setting(const std::string& name) {
  const std::lock_guard lock{settingsMutex};
  if (currentSettings.find(name) == std::string::npos) return std::nullopt;
  std::istringstream items{currentSettings};
  for (std::string item; std::getline(items, item, ';');) {
    if (item == name) return "";
    if (item.starts_with(name + "=")) return item.substr(name.size() + 1);
  }
  return std::nullopt;
}

std::optional<std::int64_t> numberSetting(const std::string& name) {
  const auto text = setting(name);
  return text ? std::optional<std::int64_t>{std::stoll(*text)} : std::nullopt;
}

}  // namespace tyto::stand_in

void configureStandIn(const char* settings) {
  tyto::stand_in::resetCounts();
  const std::lock_guard lock{tyto::stand_in::settingsMutex};
  tyto::stand_in::currentSettings = settings;
}
