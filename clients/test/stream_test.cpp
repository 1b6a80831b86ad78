// One handle's memory, among several streams, loans and a full device.
#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <optional>
#include <thread>

#include "common/text.hpp"
#include "test/graph_support.hpp"
#include "test/loan.hpp"
#include "test/plan_log.hpp"

namespace rook::client {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

void run_all(const Handle& handle, hipStream_t stream, const std::list<Trial>& trials) {
  check(rocblas_set_stream(handle, stream));
  for (const Trial& trial : trials) check(trial.run(handle));
}

// Holds a stream up until it is opened, or ends.
class Gate {
 public:
  explicit Gate(hipStream_t stream) : stream_(stream) {
    check(hipLaunchHostFunc(stream, [](void* opened) { static_cast<std::future<void>*>(opened)->wait(); }, &opened_));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open_.set_value();
    EXPECT_EQ(hipStreamSynchronize(stream_), hipSuccess);
  }

 private:
  hipStream_t stream_;
  std::promise<void> open_;
  std::future<void> opened_ = open_.get_future();
};

bool drains_within(hipStream_t stream, std::chrono::milliseconds patience) {
  const auto end = std::chrono::steady_clock::now() + patience;
  while (hipStreamQuery(stream) == hipErrorNotReady) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

// PyTorch's way. The second stream must finish while the first is held up, unless the two workspaces overlap.
TEST(Streams, TakeTurnsOnlyWithTheSameLentMemory) {
  if (!on_gpu()) GTEST_SKIP() << "On host, work runs when it is submitted";
  constexpr size_t bytes = 32 * mebibyte;
  const DeviceMemory memory = allocate(2 * bytes);
  const std::array streams{make_stream(), make_stream()};
  for (const size_t distance : {bytes, bytes / 2, size_t{0}}) {
    const Handle handle;
    std::array sets{trials_that_share_memory(), trials_that_share_memory()};
    const auto run = [&](size_t i) {
      check(rocblas_set_workspace(handle, memory.get() + (i * distance), bytes));
      run_all(handle, streams.at(i).get(), sets.at(i));
    };
    for (const size_t i : {0, 1}) run(i);  // loading a kernel may wait for the device
    check(hipDeviceSynchronize());
    for (auto& trials : sets) std::ranges::for_each(trials, &Trial::reset);
    {
      const Gate gate(streams[0].get());
      for (const size_t i : {0, 1}) run(i);
      const bool is_apart = distance == bytes;
      EXPECT_EQ(drains_within(streams[1].get(), std::chrono::milliseconds(is_apart ? 120000 : 200)), is_apart);
    }
    for (auto& trials : sets) expect_all_verified(trials);
  }
}

TEST(Streams, TheLegacyOneIsTheNullStream) {
  const Handle handle;
  std::array sets{trials_that_share_memory(), trials_that_share_memory(), trials_that_share_memory()};
  run_all(handle, nullptr, sets[0]);
  run_all(handle, hipStreamLegacy, sets[1]);
  hipStream_t named = nullptr;
  check(rocblas_get_stream(handle, &named));
  EXPECT_EQ(named, hipStreamLegacy);
  run_all(handle, handle.stream(), sets[2]);
  for (auto& trials : sets) expect_all_verified(trials);
}

TEST(Streams, MoreThanHaveAScratchOfTheirOwn) {
  const Handle handle;
  std::vector<Stream> streams;
  std::list<Trial> trials;
  Problem dot = with(problem("dot", "d"), {{"n", large_sizes() ? 1000000 : 12000}});
  dot.device_mode = true;
  for (int made = 0; made < 12; ++made) {
    streams.push_back(make_stream());
    trials.emplace_back(dot);
  }
  for (auto stream = streams.begin(); const Trial& trial : trials) {
    check(rocblas_set_stream(handle, stream++->get()));
    check(trial.run(handle));
  }
  expect_all_verified(trials);
}

TEST(Streams, TheWorkspacesLastUserMayBeCapturing) {
  const Handle handle;
  const Stream first = make_stream(), second = make_stream();
  std::array sets{trials_that_share_memory(), trials_that_share_memory()};
  run_all(handle, first.get(), sets[0]);
  capture(first.get(), [&] { run_all(handle, second.get(), sets[1]); });
  for (auto& trials : sets) expect_all_verified(trials);
}

TEST(Loans, ComeBackAfterTheirStreamIsGone) {
  const Handle handle;
  Stream stream = make_stream();
  check(rocblas_set_stream(handle, stream.get()));
  std::optional<Loan> loan(std::in_place, handle, mebibyte);
  check(hipMemsetAsync(loan->data, 1, mebibyte, stream.get()));
  stream.reset();
  testing::internal::CaptureStderr();
  loan.reset();
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(hipGetLastError(), hipSuccess);
  std::list<Trial> trials = trials_that_share_memory();
  run_all(handle, handle.stream(), trials);
  expect_all_verified(trials);
}

TEST(Loans, ChangeNoPlanOfAWorkspaceThatGrows) {
  const PlanLog log;
  Trial trial(with(problem("trmm", "s"), {{"m", large_sizes() ? 2048 : 40}, {"n", large_sizes() ? 2048 : 40}}));
  expect_right(log.handle, trial);
  const std::string plan = log.last_plan();
  const Loan loan(log.handle, 600 * mebibyte);
  trial.reset();
  check(trial.run(log.handle));
  trial.fetch();
  EXPECT_EQ(log.last_plan(), plan);
  EXPECT_TRUE(trial.repeated());
}

// hipSOLVER moves its workspace's address past an array of its own, and still passes the whole size.
TEST(Loans, NothingBeyondOneIsTouchedInLentMemory) {
  constexpr size_t bytes = mebibyte;
  const std::vector<char> before(bytes, 'x');
  const DeviceMemory memory = upload(before.data(), bytes);
  const PlanLog log;
  check(rocblas_set_workspace(log.handle, memory.get(), bytes));
  const Loan loan(log.handle, 4096);
  const Problem in_place = with(problem("trmm", "d"), {{"m", 70}, {"n", 50}});
  expect_right(log.handle, in_place);
  log.expect_plan(in_place, "gemm_.*");  // one product, from a copy
  std::vector<char> after(bytes);
  copy_bytes(after.data(), memory.get(), bytes);
  EXPECT_TRUE(after == before);
}

TEST(FullDevice, AHandleIsRefusedOrElseWorks) {
  std::list<Trial> trials = trials_that_share_memory();
  const Stream stream = make_stream();
  run_all(Handle(), stream.get(), trials);  // loading a kernel takes memory too
  expect_all_verified(trials);
  int made = 0;
  for (const size_t mebibytes_left : {0, 1, 2, 3, 4, 6, 10}) {
    const auto filling = fill_device(mebibytes_left * mebibyte);
    rocblas_handle handle = nullptr;
    const rocblas_status status = rocblas_create_handle(&handle);
    if (status == rocblas_status_memory_error) continue;
    check(status);
    ++made;
    const Owner<rocblas_handle, rocblas_destroy_handle> owner(handle);
    check(rocblas_set_stream(handle, stream.get()));
    check(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device));
    for (Trial& trial : trials) {
      trial.reset();
      expect_verified(trial, trial.call()(handle), concat("With ", mebibytes_left, " MiB free: "));
    }
  }
  EXPECT_GT(made, 0);
}

}  // namespace
}  // namespace rook::client
