// Threads, streams and devices at work together.
#include <gtest/gtest.h>

#include <list>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/graph_support.hpp"
#include "test/loan.hpp"

extern "C" void rocblas_shutdown();

namespace rook::client {
namespace {

void expect_each_family_right(Random random) {
  const Handle handle;
  for (const std::string_view family : described_families()) {
    const std::vector<Problem> all = variants(family);
    expect_right(handle, random_problem(random.pick(all), random, 24));
  }
}

TEST(Threads, SixteenWithAHandleEachAndAllLogs) {
  const Variable layers("ROCBLAS_LAYER", "15"), path("ROCBLAS_LOG_PATH", "/dev/null");
  on_threads(16, [](int index) { expect_each_family_right(seeded(concat("thread ", index))); });
  rocblas_shutdown();
}

TEST(Threads, OneOnEachDevice) {
  int count = 0;
  check(hipGetDeviceCount(&count));
  on_threads(count, [](int device) {
    check(hipSetDevice(device));
    expect_each_family_right(seeded(concat("device ", device)));
  });
}

TEST(Threads, AHandleMovesBetweenStreamsWithoutWaiting) {
  std::list<Trial> trials;
  for (int copy = 0; copy < 3; ++copy) trials.splice(trials.end(), trials_that_share_memory());
  const Handle handle;
  const Stream lasting = make_stream();
  for (int turn = 0; const Trial& trial : trials) {
    const Stream passing = make_stream();
    const std::array streams{handle.stream(), passing.get(), lasting.get(), hipStream_t{}};
    check(rocblas_set_stream(handle, streams[turn++ % streams.size()]));
    check(trial.run(handle));
  }
  expect_all_verified(trials);
}

// In its default mode, a capture forbids every thread to allocate, to free or to wait.
void expect_capture_unspoiled(const std::function<void()>& on_another_thread) {
  const Stream captured = make_stream(hipStreamNonBlocking);
  EXPECT_NO_THROW(capture(captured.get(), [&] { on_threads(1, [&](int) { on_another_thread(); }); }));
}

// Logs and numerics checks make calls wait.
TEST(Threads, EveryFamilyRunsBesideACapture) {
  const Variable layers("ROCBLAS_LAYER", "3"), path("ROCBLAS_LOG_PATH", "/dev/null");
  const Variable numerics("ROCBLAS_CHECK_NUMERICS", "8");  // scans, and says nothing of the NaN in unread outputs
  Random random = seeded("beside a capture");
  std::list<Trial> trials = trials_that_share_memory();
  for (const std::string_view family : described_families()) {
    const std::vector<Problem> all = variants(family);
    trials.emplace_back(random_problem(random.pick(all), random, 24));
  }
  const Handle handle;
  expect_capture_unspoiled([&] {
    for (const Trial& trial : trials) check(trial.run(handle));
  });
  expect_all_verified(trials);
}

TEST(Threads, AWorkspaceGrowsAndEndsBesideACapture) {
  expect_capture_unspoiled([] {
    rocblas_initialize();
    const Handle handle;
    for (const size_t bytes : {1 << 20, 4 << 20, 64 << 20}) borrow_and_return(handle, bytes);
  });
}

// Such a stream does not wait for the null stream, on which the copy runs.
TEST(Threads, ANonBlockingStreamSeesWhatSetVectorCopied) {
  const Stream stream = make_stream(hipStreamNonBlocking);
  const Handle handle;
  check(rocblas_set_stream(handle, stream.get()));
  constexpr int n = 1 << 18;
  for (const int increment : {1, 2}) {
    std::vector<float> values(static_cast<size_t>(n) * increment);
    const DeviceMemory memory = allocate(values.size() * sizeof(float));
    auto* const x = reinterpret_cast<float*>(memory.get());
    const size_t last = values.size() - increment;
    for (int round = 0; round < 10; ++round) {
      float seen = 0;
      ++values[last];
      check(rocblas_set_vector(n, sizeof(float), values.data(), increment, x, increment));
      check(rocblas_sasum(handle, 1, x + last, 1, &seen));
      ASSERT_EQ(seen, values[last]) << "with an increment of " << increment;
    }
  }
}

TEST(Threads, HandlesEndWithWorkQueued) {
  std::list<Trial> trials = trials_that_share_memory();
  for (const Trial& trial : trials) check(trial.run(Handle()));
  expect_all_verified(trials);
}

TEST(Threads, WaitingBlocksFinishWhileOtherStreamsFillTheChip) {
  const int64_t order = large_sizes() ? 1500 : 64;
  std::atomic<int> unfinished = 4;
  on_threads(6, [&](int index) {
    const Handle handle;
    if (index >= 4) {
      const Trial filler(with(problem("gemm", index == 4 ? "d" : "h"), {{"m", order}, {"n", order}, {"k", order}}));
      for (int round = 0; round < 1000 && unfinished > 0; ++round) {
        for (int call = 0; call < 10; ++call) check(filler.run(handle));
        check(hipStreamSynchronize(handle.stream()));
      }
      return;
    }
    for (Trial& trial : trials_that_share_memory()) {
      expect_right(handle, trial);
      EXPECT_TRUE(trial.repeats(handle, repeats() / 10)) << trial.problem.command();
    }
    --unfinished;
  });
}

}  // namespace
}  // namespace rook::client
