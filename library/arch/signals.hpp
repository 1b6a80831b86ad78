// How running blocks tell each other things, through device memory. For kernel files only.
#pragma once

#include "arch/wave.hpp"

namespace rook {

// Every loop that waits for another block must call this.
ROOK_DEVICE void let_others_run() {
#if defined(ROOK_HOST)
  minihip::yield();
#elif defined(ROOK_AMD)
  __builtin_amdgcn_s_sleep(1);
#endif
}

// Writes that a barrier ordered before a release are visible to whoever a barrier orders after the acquire that sees
// it.
ROOK_DEVICE void release(unsigned* flag, unsigned value) {
#ifdef __CUDACC__
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
#else
  __atomic_store_n(flag, value, __ATOMIC_RELEASE);
#endif
}

// Waits until the flag is at least `least`, and returns it.
ROOK_DEVICE unsigned acquire(const unsigned* flag, unsigned least) {
  for (unsigned value;; let_others_run()) {
#ifdef __CUDACC__
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
#else
    value = __atomic_load_n(flag, __ATOMIC_ACQUIRE);
#endif
    if (value >= least) return value;
  }
}

// A word travels with its tag in one access, so neither side needs a fence.
ROOK_DEVICE void send(std::uint64_t* slot, unsigned tag, std::uint32_t word) {
  const std::uint64_t both = std::uint64_t{tag} << 32 | word;
#ifdef __CUDACC__
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(slot), "l"(both) : "memory");
#else
  __atomic_store_n(slot, both, __ATOMIC_RELAXED);
#endif
}

// The tag and the word that the slot now holds.
ROOK_DEVICE std::uint64_t peek(const std::uint64_t* slot) {
#ifdef __CUDACC__
  std::uint64_t both;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(both) : "l"(slot) : "memory");
  return both;
#else
  return __atomic_load_n(slot, __ATOMIC_RELAXED);
#endif
}

ROOK_DEVICE std::uint32_t receive(const std::uint64_t* slot, unsigned tag) {
  for (;; let_others_run()) {
    if (const std::uint64_t both = peek(slot); both >> 32 == tag) return static_cast<std::uint32_t>(both);
  }
}

// Numbers `count` callers in the order of their calls, and leaves the counter zero after the last.
ROOK_DEVICE unsigned take_ticket(unsigned* counter, unsigned count) {
#ifdef __CUDA_ARCH__
  return atomicInc(counter, count - 1);
#else
  const unsigned ticket = atomicAdd(counter, 1U);
  if (ticket == count - 1) atomicExch(counter, 0U);
  return ticket;
#endif
}

}  // namespace rook
