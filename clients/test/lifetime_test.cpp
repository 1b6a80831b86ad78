// Memory that must outlive a call, a stream or a thread.
#include <gtest/gtest.h>

#include <thread>

#include "test/support.hpp"

namespace rook::client {
namespace {

class Loan {
 public:
  Loan(const Handle& handle, size_t bytes) {
    check(rocblas_device_malloc_alloc(handle, &loan_, 1, bytes));
    check(rocblas_device_malloc_ptr(loan_, &data));
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { EXPECT_EQ(rocblas_device_malloc_free(loan_), rocblas_status_success); }

  void* data = nullptr;

 private:
  rocblas_device_malloc_base* loan_ = nullptr;
};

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
  check(hipStreamBeginCapture(handle.stream(), hipStreamCaptureModeGlobal));
  {
    const Loan first(handle, bytes);
    check(hipMemsetAsync(first.data, 7, bytes, handle.stream()));
    const Loan second(handle, bytes);
    check(hipMemsetAsync(second.data, 9, bytes, handle.stream()));
    check(hipMemcpyAsync(seen.get(), first.data, 1, hipMemcpyDeviceToDevice, handle.stream()));
  }
  hipGraph_t graph = nullptr;
  hipGraphExec_t replay = nullptr;
  check(hipStreamEndCapture(handle.stream(), &graph));
  check(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0));
  check(hipGraphLaunch(replay, handle.stream()));
  EXPECT_EQ(first_byte(seen), 7);
  check(hipGraphExecDestroy(replay));
  check(hipGraphDestroy(graph));
}

TEST(Lifetime, AnotherStreamWaitsForABorrowersWork) {
  const size_t bytes = on_gpu() ? 256 << 20 : 1 << 20;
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

}  // namespace
}  // namespace rook::client
