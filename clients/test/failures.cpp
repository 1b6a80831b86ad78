// Injected failures. On `host`, each allocation, new event and launch needs operator new, as the library's own
// containers do. So making each `new` of a call fail in turn makes all of those fail.
#include <cstdlib>
#include <new>

#include "common/text.hpp"
#include "test/support.hpp"

namespace {

thread_local int64_t news_before_failure = -1;  // none is due while this is negative

void* allocate_or_fail(size_t bytes) { return --news_before_failure == -1 ? nullptr : std::malloc(bytes); }

}  // namespace

#pragma GCC visibility push(default)
void* operator new(size_t bytes) {
  if (void* memory = allocate_or_fail(bytes)) return memory;
  throw std::bad_alloc();
}
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate_or_fail(bytes); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
#pragma GCC visibility pop

namespace rook::client {
namespace {

// Makes a handle and calls with it. False if that took too few allocations for the one with this index to fail.
bool try_with_failure(Trial& trial, int64_t index, Trial& bystander) {
  const Call call = trial.call();
  const auto run = [](rocblas_handle handle, const Trial& which, const Call& its_call) {
    const auto mode = which.problem.device_mode ? rocblas_pointer_mode_device : rocblas_pointer_mode_host;
    const rocblas_status status = rocblas_set_pointer_mode(handle, mode);
    return status == rocblas_status_success ? its_call(handle) : status;
  };
  trial.reset();
  rocblas_handle handle = nullptr;
  news_before_failure = index;
  rocblas_status status = rocblas_create_handle(&handle);
  if (status == rocblas_status_success) status = run(handle, trial, call);
  const bool has_failed = std::exchange(news_before_failure, -1) < 0;
  const Owner<rocblas_handle, rocblas_destroy_handle> owner(handle);

  const std::string failure = concat("allocation ", index, " failed: ");
  if (!has_failed || status != rocblas_status_memory_error) expect_verified(trial, status, "When " + failure);
  for (Trial* next : {&bystander, &trial}) {
    next->reset();
    if (handle != nullptr) expect_verified(*next, run(handle, *next, next->call()), "After " + failure);
  }
  return has_failed;
}

}  // namespace

void expect_survives_failures(Trial& trial) {
  // Its blocks meet at the handle's counters, which an unfinished call must not leave raised.
  Trial bystander(with(problem("asum", "s"), {{"n", 24000}}));
  // minihip cannot go on if it fails to start its threads, so that happens first.
  expect_right(Handle(), with(problem("gemm", "s"), {{"m", 64}, {"n", 64}, {"k", 64}}));
  const size_t free = free_device_memory();
  for (int64_t index = 0; !too_many_failures() && try_with_failure(trial, index, bystander);)
    index += 1 + (index / 100);
  if (free_device_memory() != free) report(trial.problem, "Device memory leaked");
}

void test_failures(std::string_view family) {
  const std::vector<Problem> all = variants(family);
  Random random = seeded(concat(family, " failing"));
  for (int64_t done = 0; done < 2 * effort(); ++done) {
    const Problem& variant = random.pick(all);
    Trial trial(random_problem(variant, random, size_limit(variant.routine(), random), false));
    expect_survives_failures(trial);
  }
}

}  // namespace rook::client
