// Each chip's instructions for blocks that talk to each other while they run. Only kernels/common/exchange.hpp uses
// them, and docs/memory-order.md says why they suffice.
//
// On NVIDIA GPUs and the CPU, data moves by plain accesses, and signals release and acquire. On AMD GPUs such a release
// would write the whole L2 cache back. There the data itself bypasses the caches that are not shared, and all signals
// are relaxed.
#pragma once

#include <array>

#include "arch/wave.hpp"

namespace rook::signals {

// Whether a plain load may miss what another block has stored. `host` takes AMD's way, so that the tests reach it.
#ifdef ROOK_CUDA
inline constexpr bool needs_coherent_loads = false;
#else
inline constexpr bool needs_coherent_loads = true;
#endif

// Every loop that waits for another block must call this.
ROOK_DEVICE void let_others_run() {
#if defined(ROOK_HOST)
  minihip::yield();
#elif defined(ROOK_AMD)
  __builtin_amdgcn_s_sleep(1);
#endif
}

#if defined(ROOK_AMD)

constexpr int agent = __HIP_MEMORY_SCOPE_AGENT;

template <class Word> ROOK_DEVICE Word load_relaxed(const Word* word) {
  return __hip_atomic_load(in_device_memory(word), __ATOMIC_RELAXED, agent);
}
template <class Word> ROOK_DEVICE void store_relaxed(Word* word, Word value) {
  __hip_atomic_store(in_device_memory(word), value, __ATOMIC_RELAXED, agent);
}

inline constexpr int widest_data = 8;  // of one atomic access
template <class T> using WordOf = std::conditional_t<alignof(T) >= 8, std::uint64_t, std::uint32_t>;
template <class T> using WordsOf = std::array<WordOf<T>, sizeof(T) / sizeof(WordOf<T>)>;

template <class T> ROOK_DEVICE T load_data(const T* address) {
  WordsOf<T> words;
  const auto* first = reinterpret_cast<const WordOf<T>*>(address);
  repeat<sizeof(T) / sizeof(WordOf<T>)>([&](int i) { words[i] = load_relaxed(first + i); });
  return bits_as<T>(words);
}
template <class T> ROOK_DEVICE void store_data(T* address, const T& value) {
  const auto words = bits_as<WordsOf<T>>(value);
  auto* first = reinterpret_cast<WordOf<T>*>(address);
  repeat<sizeof(T) / sizeof(WordOf<T>)>([&](int i) { store_relaxed(first + i, words[i]); });
}

// Waits for this wave's loads and stores. It is assembly because compilers differ in which fences wait.
ROOK_DEVICE void complete_accesses() {
#if defined(__GFX12__)
  asm volatile("s_wait_loadcnt 0x0\n s_wait_storecnt 0x0" ::: "memory");
#elif defined(__GFX10__) || defined(__GFX11__)
  asm volatile("s_waitcnt vmcnt(0)\n s_waitcnt_vscnt null, 0x0" ::: "memory");
#elif defined(__AMDGCN__)
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
}

ROOK_DEVICE unsigned count_relaxed(unsigned* counter, unsigned period) {
  const unsigned before = __hip_atomic_fetch_add(in_device_memory(counter), 1U, __ATOMIC_RELAXED, agent);
  if (before == period - 1) store_relaxed(counter, 0U);
  return before;
}
ROOK_DEVICE unsigned count_ordered(unsigned* counter, unsigned period) { return count_relaxed(counter, period); }

// An exchange where a store would do, since the code object check must tell a release from data.
ROOK_DEVICE void store_ordered(unsigned* flag, unsigned value) {
  __hip_atomic_exchange(in_device_memory(flag), value, __ATOMIC_RELAXED, agent);
}
ROOK_DEVICE unsigned load_ordered(const unsigned* flag) { return load_relaxed(flag); }

#else

inline constexpr int widest_data = 16;

template <class T> ROOK_DEVICE T load_data(const T* address) { return *address; }
template <class T> ROOK_DEVICE void store_data(T* address, const T& value) { *address = value; }
ROOK_DEVICE void complete_accesses() {}

#if defined(ROOK_CUDA)

ROOK_DEVICE std::uint64_t load_relaxed(const std::uint64_t* word) {
  std::uint64_t value;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
  return value;
}
ROOK_DEVICE void store_relaxed(std::uint64_t* word, std::uint64_t value) {
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(word), "l"(value) : "memory");
}

ROOK_DEVICE unsigned count_relaxed(unsigned* counter, unsigned period) {
  return atomicInc(in_device_memory(counter), period - 1);
}
ROOK_DEVICE unsigned count_ordered(unsigned* counter, unsigned period) {
  unsigned before;
  asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(period - 1)
               : "memory");
  return before;
}

ROOK_DEVICE void store_ordered(unsigned* flag, unsigned value) {
  asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(flag), "r"(value) : "memory");
}
ROOK_DEVICE unsigned load_ordered(const unsigned* flag) {
  unsigned value;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(flag) : "memory");
  return value;
}

#else

template <class Word> Word load_relaxed(const Word* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }
template <class Word> void store_relaxed(Word* word, Word value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }

inline unsigned count_ordered(unsigned* counter, unsigned period) {
  const unsigned before = atomicAdd(counter, 1U);
  if (before == period - 1) store_relaxed(counter, 0U);
  return before;
}
inline unsigned count_relaxed(unsigned* counter, unsigned period) { return count_ordered(counter, period); }

inline void store_ordered(unsigned* flag, unsigned value) { std::atomic_ref(*flag).store(value); }
inline unsigned load_ordered(const unsigned* flag) { return __atomic_load_n(flag, __ATOMIC_ACQUIRE); }

#endif
#endif

}  // namespace rook::signals
