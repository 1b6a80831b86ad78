#include "test/plan_log.hpp"

#include <regex.h>
#include <unistd.h>

#include <fstream>

#include "common/text.hpp"
#include "test/environment.hpp"

namespace rook::client {
namespace {

Handle logging_to(const std::filesystem::path& path, size_t workspace_bytes) {
  const Variable layers("ROCBLAS_LAYER", "8"), destination("ROCBLAS_LOG_TRACE_PATH", path);
  return Handle(workspace_bytes);
}

bool matches(const std::string& text, const std::string& pattern) {
  regex_t compiled;
  if (regcomp(&compiled, concat("^(", pattern, ")$").c_str(), REG_EXTENDED | REG_NOSUB) != 0)
    fail("Bad pattern ", pattern);
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

}  // namespace

PlanLog::PlanLog(size_t workspace_bytes)
    : path_(std::filesystem::temp_directory_path() / concat("rocblas-plans-", getpid(), ".log")),
      handle(logging_to(path_, workspace_bytes)) {}

PlanLog::~PlanLog() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

std::string PlanLog::last_plan() const {
  std::ifstream log(path_);
  std::string plan;
  for (std::string line; std::getline(log, line);) plan = split(line, ",").at(1);
  return plan;
}

bool PlanLog::ran(const std::string& pattern) const { return matches(last_plan(), pattern); }

void PlanLog::expect_plan(const Problem& problem, const std::string& pattern) const {
  if (!ran(pattern))
    report(problem, concat("The plan was '", last_plan(), "', but the test is meant for '", pattern, "'"));
}

}  // namespace rook::client
