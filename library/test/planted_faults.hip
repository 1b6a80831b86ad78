// Kernels that break the rules of docs/memory-order.md, each in one way. The code object check must find them all.
#include "kernels/common/exchange.hpp"

namespace rook {
namespace {

// No compiler adds a wait to this.
ROOK_DEVICE void bare_barrier() {
#if defined(__GFX12__)
  asm volatile("s_barrier_signal -1\n s_barrier_wait -1" ::: "memory");
#elif defined(__AMDGCN__)
  asm volatile("s_barrier" ::: "memory");
#endif
}

}  // namespace

extern "C" __global__ void a_right_release(float* data, Arrivals* arrivals, bool* last) {
  store_coherent(data + thread_index(), 1.0F);
  const Published published = Published::by_block();
  if (thread_index() == 0) *last = arrives_last(*arrivals, 2, published);
}

extern "C" __global__ void b_no_wait(float* data, unsigned* flag) {
  store_coherent(data + thread_index(), 1.0F);
  bare_barrier();
  if (thread_index() == 0) signals::store_ordered(flag, 1);
}

extern "C" __global__ void c_only_the_signalling_wave_waits(float* data, unsigned* flag) {
  store_coherent(data + thread_index(), 1.0F);
  bare_barrier();
  if (thread_index() != 0) return;
  signals::complete_accesses();
  signals::store_ordered(flag, 1);
}

extern "C" __global__ void d_fence(float* data) {
  data[thread_index()] = 1;
  __threadfence_system();
}

extern "C" __global__ void e_no_wait_for_lds(float* data) {
  __shared__ float shared[256];
  shared[thread_index()] = static_cast<float>(thread_index());
  bare_barrier();
  data[thread_index()] = shared[255 - thread_index()];
}

}  // namespace rook
