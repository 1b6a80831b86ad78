// What the threads of a block do together. For kernel files only.
#pragma once

#include <hip/hip_runtime.h>

#include "arch/compiler_hints.hpp"

namespace rook {

// A constant on GPUs. `host` takes it from the chip that it poses as.
#if defined(ROOK_HOST)
inline int wave_width() { return minihip::wave_width(); }
#elif defined(__GFX8__) || defined(__GFX9__)
ROOK_DEVICE constexpr int wave_width() { return 64; }
#else
ROOK_DEVICE constexpr int wave_width() { return 32; }
#endif

ROOK_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }

ROOK_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % wave_width()); }
ROOK_DEVICE int wave_index() { return static_cast<int>(threadIdx.x / wave_width()); }

// The block's shared memory. T is the kernel's `Shared`.
template <class T> ROOK_DEVICE T& shared_memory() {
#if defined(ROOK_HOST)
  return *static_cast<T*>(minihip::shared_memory());
#elif defined(ROOK_AMD)
  __shared__ T memory;
  return memory;
#else
  extern __shared__ __align__(1024) unsigned char memory[];
  return *reinterpret_cast<T*>(memory);
#endif
}

// Passes each word of a value through `move`.
template <class T> ROOK_DEVICE T by_words(T value, auto move) {
  int words[divide_up(sizeof(T), sizeof(int))] = {};
  __builtin_memcpy(words, &value, sizeof value);
  repeat<sizeof words / sizeof(int)>([&](int i) { words[i] = move(words[i]); });
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

// The value that another lane of the wave passes. Every lane of the wave must call this.
template <class T> ROOK_DEVICE T shuffle(T value, int source_lane) {
#if defined(ROOK_HOST)
  struct Lane {
    T given;
    int source;
    T taken;
  } mine{value, source_lane, value};
  minihip::collective(wave_width(), &mine, [](void* const* lanes) {
    for (int lane = 0, width = wave_width(); lane < width; ++lane) {
      auto& taker = *static_cast<Lane*>(lanes[lane]);
      taker.taken = static_cast<Lane*>(lanes[taker.source & (width - 1)])->given;
    }
  });
  return mine.taken;
#elif defined(ROOK_AMD)
  return by_words(value, [&](int word) { return __shfl(word, source_lane); });
#else
  return by_words(value, [&](int word) { return __shfl_sync(~0U, word, source_lane); });
#endif
}

ROOK_DEVICE bool is_true_in_first_lane(bool condition) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_readfirstlane(condition ? 1 : 0) != 0;  // so that a branch on it is a scalar one
#else
  return shuffle(condition, 0);
#endif
}

// Masks below 2^this give a faster shuffle_xor if they are constants. `host` takes AMD's way.
#ifdef ROOK_CUDA
inline constexpr int dpp_bits = 0;
#else
inline constexpr int dpp_bits = 4;
#endif

template <class T> ROOK_DEVICE T shuffle_xor(T value, int lane_mask) {
#ifdef __AMDGCN__
  // Within 16 lanes, DPP moves a word without the trip through LDS.
  const auto moved = []<int Control>(T given) {
    return by_words(given, [](int word) { return __builtin_amdgcn_mov_dpp(word, Control, 0xf, 0xf, true); });
  };
  constexpr int swap_neighbours = 0xb1, swap_pairs = 0x4e, mirror_four = 0x1b, mirror_eight = 0x141,
                rotate_by_eight = 0x128;
  if (lane_mask == 1) return moved.template operator()<swap_neighbours>(value);
  if (lane_mask == 2) return moved.template operator()<swap_pairs>(value);
  if (lane_mask == 4) return moved.template operator()<mirror_four>(moved.template operator()<mirror_eight>(value));
  if (lane_mask == 8) return moved.template operator()<rotate_by_eight>(value);
#endif
  return shuffle(value, lane_index() ^ lane_mask);
}

// Assembly, since clang 22 drops this wait from a barrier in some loops.
ROOK_DEVICE void await_shared_memory() {
#if defined(__GFX12__)
  asm volatile("s_wait_dscnt 0x0" ::: "memory");
#elif defined(__AMDGCN__)
  asm volatile("s_waitcnt lgkmcnt(0)" ::: "memory");
#endif
}

// A block's barrier. Kernels call this in place of __syncthreads().
ROOK_DEVICE void synchronize_block() {
  await_shared_memory();
  __syncthreads();
}

// A block's barrier that orders shared memory only. On RDNA, synchronize_block() would wait for all loads in flight,
// and with some compilers so would any barrier that is not assembly.
ROOK_DEVICE void synchronize_shared() {
  await_shared_memory();
#if defined(__GFX12__)
  asm volatile("s_barrier_signal -1\n s_barrier_wait -1" ::: "memory");
#elif defined(__AMDGCN__)
  asm volatile("s_barrier" ::: "memory");
#else
  __syncthreads();
#endif
}

// A value that all lanes of the wave share. Branches on it then compile to cheaper code.
template <class T> ROOK_DEVICE T uniform(T value) {
#ifdef __CUDA_ARCH__
  return shuffle(value, 0);
#else
  return value;
#endif
}

// Orders the shared-memory accesses of one wave.
ROOK_DEVICE void synchronize_wave() {
#if defined(ROOK_HOST)
  minihip::collective(wave_width(), nullptr, [](void* const*) {});
#elif defined(ROOK_AMD)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#else
  __syncwarp();
#endif
}

// Starts moving the 128 bytes around an address into the L2 cache.
ROOK_DEVICE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// Programmatic dependent launch: once every block has said this or ended, the next kernel may start up, as far as its
// wait for this one's results. It belongs just before a kernel's last steps, since blocks that start sooner crowd onto
// the few free multiprocessors. The GEMM kernels and `strips` do without: on an H100 it slowed them wherever it stood.
ROOK_DEVICE void launch_dependents() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace rook
