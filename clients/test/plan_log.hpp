// For tests that are named for one way through the library, and must notice when a new threshold moves them off it.
#pragma once

#include <filesystem>

#include "test/support.hpp"

namespace rook::client {

// The mainloops that cannot read a triangle where it lies.
constexpr const char* copying_plan = "gemm_(direct|staged|hopper|woven|simple)_.*";

// A handle whose internal log is read back. It reads the environment as any new handle does.
class PlanLog {
 public:
  explicit PlanLog(size_t workspace_bytes = 0);
  PlanLog(const PlanLog&) = delete;
  PlanLog& operator=(const PlanLog&) = delete;
  ~PlanLog();

  [[nodiscard]] std::string last_plan() const;  // the second field of the last line

  // Whether the last call's plan matches this regular expression as a whole.
  [[nodiscard]] bool ran(const std::string& pattern) const;

  void expect_plan(const Problem& problem, const std::string& pattern) const;

 private:
  std::filesystem::path path_;

 public:
  const Handle handle;
};

}  // namespace rook::client
