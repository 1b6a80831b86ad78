// What must outlive a call, a stream, a thread or a dlclose, and what must end with its handle.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <unistd.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <thread>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/gemm_support.hpp"
#include "test/graph_support.hpp"
#include "test/loan.hpp"

namespace rook::client {
namespace {

int first_byte(const DeviceMemory& memory) {
  check(hipDeviceSynchronize());
  unsigned char byte = 0;
  copy_bytes(&byte, memory.get(), 1);
  return byte;
}

TEST(Lifetime, LoansInAGraphLastUntilTheyAreFreed) {
  constexpr size_t bytes = 4 << 20;
  const Handle handle;
  const DeviceMemory seen = allocate(1);
  const Instance replay = instantiate(capture(handle.stream(), [&] {
    const Loan first(handle, bytes);
    check(hipMemsetAsync(first.data, 7, bytes, handle.stream()));
    const Loan second(handle, bytes);
    check(hipMemsetAsync(second.data, 9, bytes, handle.stream()));
    check(hipMemcpyAsync(seen.get(), first.data, 1, hipMemcpyDeviceToDevice, handle.stream()));
  }));
  check(hipGraphLaunch(replay.get(), handle.stream()));
  EXPECT_EQ(first_byte(seen), 7);
}

TEST(Lifetime, AnotherStreamWaitsForABorrowersWork) {
  const size_t bytes = large_sizes() ? 256 << 20 : 1 << 20;
  const Handle handle;
  const Stream other = make_stream();
  const DeviceMemory seen = allocate(1);
  {
    const Loan loan(handle, bytes);
    for (int value = 1; value <= 50; ++value) check(hipMemsetAsync(loan.data, value, bytes, handle.stream()));
  }
  check(rocblas_set_stream(handle, other.get()));
  const Loan loan(handle, bytes);
  check(hipMemcpyAsync(seen.get(), loan.data, 1, hipMemcpyDeviceToDevice, other.get()));
  EXPECT_EQ(first_byte(seen), 50);
}

// rocSOLVER's sequence.
TEST(Lifetime, LoansFitTheSizeThatAQueryGave) {
  const Handle handle;
  size_t size = 0;
  check(rocblas_start_device_memory_size_query(handle));
  rocblas_set_optimal_device_memory_size_impl(handle, 2, size_t{64}, size_t{1000});
  check(rocblas_stop_device_memory_size_query(handle, &size));
  check(rocblas_set_device_memory_size(handle, size));
  const Loan first(handle, 64);
  EXPECT_NO_THROW(Loan(handle, 1000));
}

TEST(Lifetime, LoansComeBackInAnyOrder) {
  const Handle handle(4096);
  auto first = std::make_unique<Loan>(handle, 256), second = std::make_unique<Loan>(handle, 256);
  first.reset();
  auto third = std::make_unique<Loan>(handle, 256), fourth = std::make_unique<Loan>(handle, 256);
  EXPECT_EQ(std::set({second->data, third->data, fourth->data}).size(), 3U);
  third.reset();
  fourth.reset();
  second.reset();
  EXPECT_EQ(rocblas_set_workspace(handle, nullptr, 0), rocblas_status_success);
}

TEST(Lifetime, LoansAreRealDuringASizeQuery) {
  constexpr size_t bytes = 1 << 20;
  const Handle handle;
  const DeviceMemory seen = allocate(1);
  check(rocblas_start_device_memory_size_query(handle));
  const Loan loan(handle, bytes);
  check(hipMemsetAsync(loan.data, 5, bytes, handle.stream()));
  check(hipMemcpyAsync(seen.get(), loan.data, 1, hipMemcpyDeviceToDevice, handle.stream()));
  EXPECT_EQ(first_byte(seen), 5);
}

TEST(Lifetime, EvenAnEmptyLoanKeepsItsHandle) {
  const Handle handle;
  const Loan loan(handle, 0);
  EXPECT_EQ(rocblas_destroy_handle(handle), rocblas_status_internal_error);
}

TEST(Lifetime, HandlesAndWorkspacesComeAndGoBesideACapture) {
  const Stream captured = make_stream();
  const Handle kept;
  std::optional<Loan> small(std::in_place, kept, 1 << 20), large(std::in_place, kept, 8 << 20);
  check(rocblas_set_stream(kept, captured.get()));
  check(hipStreamBeginCapture(captured.get(), hipStreamCaptureModeGlobal));
  large.reset();
  small.reset();
  EXPECT_EQ(rocblas_set_device_memory_size(kept, 4096), rocblas_status_success);
  rocblas_handle other = nullptr;
  rocblas_device_malloc_set_default_memory_size(4096);
  EXPECT_EQ(rocblas_create_handle(&other), rocblas_status_success);
  EXPECT_EQ(rocblas_destroy_handle(other), rocblas_status_success);
  hipGraph_t graph = nullptr;
  ASSERT_EQ(hipStreamEndCapture(captured.get(), &graph), hipSuccess);
  check(hipGraphDestroy(graph));
}

TEST(Lifetime, GemmWhileAThreadEnds) {
  struct LastWords {
    ~LastWords() { EXPECT_TRUE(expect_right(handle, sgemm)); }

    const Handle& handle;
    const Problem& sgemm;
  };
  const Handle handle;
  const Problem sgemm = with(problem("gemm", "s"), {{"m", 20}, {"n", 30}, {"k", 40}});
  std::thread([&] {
    static thread_local const LastWords last_words{handle, sgemm};
    expect_right(handle, sgemm);
  }).join();
}

// The library asks for a kernel's shared memory once in a process, which must outlast a reset.
TEST(Lifetime, ADeviceIsResetBetweenHandles) {
  for (int round = 0; round < 2; ++round) {
    check(hipDeviceReset());
    const Handle handle;
    for (const char* letters : {"hhhhs", "s", "z"})
      expect_every_plan_right(handle, with(problem("gemm_ex", letters), {{"m", 48}, {"n", 32}, {"k", 256}}));
    for (const char* family : {"trsv", "trsm", "symv", "dot"})
      expect_right(handle, with(problem(family, "d"), {{"m", 200}, {"n", 200}}));
  }
}

// Loads a copy of the library, which nothing else then holds. The process ends with a handle alive and work queued.
void call_and_exit(bool closes) {
  const auto copy = std::filesystem::temp_directory_path() / concat("librocblas-", getpid(), ".so");
  Dl_info ours{};
  dladdr(reinterpret_cast<void*>(&rocblas_sdot), &ours);
  std::filesystem::copy_file(ours.dli_fname, copy);
  void* library = dlopen(copy.c_str(), RTLD_NOW);
  std::filesystem::remove(copy);
  const auto create = reinterpret_cast<decltype(&rocblas_create_handle)>(dlsym(library, "rocblas_create_handle"));
  static rocblas_handle handle = nullptr;
  check(create(&handle));
  static const Trial trial(with(problem("gemm", "s"), {{"m", 64}, {"n", 64}, {"k", 64}}));
  const Call call = trial.call();
  check(call.function->thunk(dlsym(library, "rocblas_sgemm"), handle, call.words.data()));
  if (closes) dlclose(library);
  std::exit(0);
}

TEST(Lifetime, ExitAndDlcloseWithALiveHandleWriteTheProfile) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Variable layers("ROCBLAS_LAYER", "4");
  for (const bool closes : {false, true}) {
    EXPECT_EXIT(call_and_exit(closes), testing::ExitedWithCode(0), "rocblas_sgemm.*call_count: 1");
  }
}

void call_from_an_exit_handler() {
  static rocblas_handle handle = nullptr;
  std::atexit([] { rocblas_sswap(handle, 0, nullptr, 1, nullptr, 1); });
  check(rocblas_create_handle(&handle));
  std::exit(0);
}

TEST(Lifetime, TheProfileHasCallsFromExitHandlers) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const Variable layers("ROCBLAS_LAYER", "4");
  EXPECT_EXIT(call_from_an_exit_handler(), testing::ExitedWithCode(0), "rocblas_sswap.*call_count: 1");
}

// Each handle makes a call. One in `period` also takes all that a handle can own, which takes a GPU a millisecond.
// A GPU must have no other users, as its free memory is counted.
TEST(Lifetime, ManyHandlesLeaveMemoryFlat) {
  const int period = on_gpu() ? 100 : 1;
  const Stream stream = make_stream();
  const Trial scal(with(problem("scal", "s"), {{"n", 1}})), asum(with(problem("asum", "s"), {{"n", 1}}));
  const Trial trsv(with(problem("trsv", "z"), {{"n", 33}}));
  const Call small = scal.call(), on_host = asum.call(), counting = trsv.call();
  const auto memory_after = [&](int count) {
    for (int made = 0; made < count; ++made) {
      rocblas_handle handle = nullptr;
      check(rocblas_create_handle(&handle));
      check(rocblas_set_stream(handle, stream.get()));
      check(small(handle));
      if (made % period == 0) {
        borrow_and_return(handle, 1000);
        check(on_host(handle));
      }
      if (made % 100 == 0) check(counting(handle));
      check(rocblas_destroy_handle(handle));
    }
    check(hipDeviceSynchronize());
    return std::pair(free_device_memory(), mallinfo2().uordblks + mallinfo2().hblkhd);
  };
  const int count = on_gpu() && !large_sizes() ? 1000 : 100000;
  const auto [free_before, heap_before] = memory_after(count / 50);
  const auto [free_after, heap_after] = memory_after(count);
  EXPECT_GE(free_after, free_before);
  EXPECT_LT(heap_after, heap_before + 400000);  // a leak takes at least 24 bytes
}

}  // namespace
}  // namespace rook::client
