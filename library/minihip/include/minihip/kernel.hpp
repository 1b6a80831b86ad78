// The kernel language of the `host` back end. A block's threads are fibers on one CPU thread, and take turns only
// inside the functions declared here.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <type_traits>

#include "../hip/hip_runtime_api.h"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): HIP chose these names.
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
};

#pragma GCC visibility push(default)

// With this model a read is one load, where the default for a shared library is a call.
#define MINIHIP_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) __thread
extern MINIHIP_THREAD_LOCAL dim3 threadIdx, blockIdx, blockDim, gridDim;

// Threads that have returned count as arrived.
void __syncthreads();

namespace minihip {

// Runs `thread_body` once for each thread of the grid, or records that when the stream is capturing. Blocks start in
// index order, and four of them can wait for each other.
hipError_t launch(dim3 grid, dim3 block, size_t shared_bytes, hipStream_t stream, std::function<void()> thread_body);

// A kernel that makes itself known when its library is loaded, so that a test can ask which ones never ran.
struct KnownKernel {
  KnownKernel(const char* name, bool (*suits_device)());

  static const KnownKernel* first();

  const char* name;  // mangled
  bool (*suits_device)();
  std::atomic<bool> was_launched = false;
  const KnownKernel* next;
};

// The block's shared memory, aligned to 1024. It starts as 0xFF bytes, so that what nobody wrote reads as NaN.
void* shared_memory();

int wave_width();

// The `width` consecutive, aligned threads that include the caller meet (a power of two up to 128). The last to arrive
// runs `model` once, with every lane's `mine`; then all go on.
void collective(int width, void* mine, void (*model)(void* const* lanes));

// Lets other threads and blocks run. Every spin loop must call it.
void yield();

}  // namespace minihip

#pragma GCC visibility pop

inline void __threadfence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

template <class T> T atomicAdd(T* address, std::type_identity_t<T> value) {
  return std::atomic_ref(*address).fetch_add(value);
}
template <class T> T atomicOr(T* address, std::type_identity_t<T> value) {
  return std::atomic_ref(*address).fetch_or(value);
}
template <class T> T atomicExch(T* address, std::type_identity_t<T> value) {
  return std::atomic_ref(*address).exchange(value);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
