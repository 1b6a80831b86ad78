#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace rook::client {

// Ends the program, naming the test, if one runs for too long. A kernel that hangs cannot be stopped in any other way.
class TimeLimit : public testing::EmptyTestEventListener {
 public:
  explicit TimeLimit(std::chrono::seconds limit) : limit_(limit) {}

  void OnTestStart(const testing::TestInfo& test) override {
    watch_ = std::jthread([&test, limit = limit_](const std::stop_token& ended) {
      std::mutex mutex;
      std::unique_lock lock(mutex);
      if (std::condition_variable_any().wait_for(lock, ended, limit, [&] { return ended.stop_requested(); })) return;
      std::printf("[ TIMEOUT  ] %s.%s ran for more than %lld s. ROOK_TEST_TIMEOUT sets that limit.\n",
                  test.test_suite_name(), test.name(), static_cast<long long>(limit.count()));
      std::fflush(stdout);
      std::_Exit(1);
    });
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override { watch_ = {}; }

 private:
  std::chrono::seconds limit_;
  std::jthread watch_;
};

}  // namespace rook::client
