#pragma once

#include <utility>

namespace tyto {

// Calls the function when its scope ends, however that happens.
template <typename Function>
class ScopeExit {
public:
  explicit ScopeExit(Function function) : function_{std::move(function)} {}
  ScopeExit(const ScopeExit&) = delete;
  ~ScopeExit() { function_(); }

private:
  Function function_;
};

}  // namespace tyto
