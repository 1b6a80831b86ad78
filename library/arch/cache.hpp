// How each chip likes its loads, and hints to its caches. For kernel files only.
#pragma once

#include "arch/compiler_hints.hpp"

namespace rook {

// The widest access.
using Wide = Vec<std::uint32_t, 4>;

// On NVIDIA GPUs a condition on a load is free. AMD's compiler branches around the load and waits for it at once, so
// there whole tiles get code of their own, and longer ones repay its cost. `host` takes AMD's way.
#ifdef ROOK_CUDA
inline constexpr bool branches_around_loads = false;
#else
inline constexpr bool branches_around_loads = true;
#endif

// The low bits that keep a matrix from wide loads. AMD GPUs take those at any address.
template <class T> ROOK_DEVICE unsigned misalignment_of([[maybe_unused]] const T* first, [[maybe_unused]] Size step) {
#ifdef __AMDGCN__
  return 0;
#else
  return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(first) | step * sizeof(T));
#endif
}

template <class Whole> ROOK_DEVICE Whole load_whole(const void* address) {
#ifdef __AMDGCN__
  Whole whole;
  __builtin_memcpy(&whole, address, sizeof whole);
  return whole;
#else
  return *static_cast<const Whole*>(address);
#endif
}

// A load that has the L2 cache fetch 256 bytes. Misaligned waves would otherwise ask memory for odd halves of lines.
struct ReadAround {
  template <class T> ROOK_DEVICE T operator()(const T* address) const {
#if __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == alignof(T) && sizeof(T) == 8) {
      std::uint64_t bits;
      asm volatile("ld.global.L2::256B.b64 %0, [%1];" : "=l"(bits) : "l"(address));
      return bits_as<T>(bits);
    } else if constexpr (sizeof(T) == 4) {
      std::uint32_t bits;
      asm volatile("ld.global.L2::256B.b32 %0, [%1];" : "=r"(bits) : "l"(address));
      return bits_as<T>(bits);
    } else if constexpr (sizeof(T) == 2) {
      std::uint16_t bits;
      asm volatile("ld.global.L2::256B.b16 %0, [%1];" : "=h"(bits) : "l"(address));
      return bits_as<T>(bits);
    } else
#endif
      return *address;
  }
};

// Wide accesses of device memory. What is `passing` through leaves the caches first, so that other data can stay.
class CacheHint {
 public:
  ROOK_DEVICE explicit CacheHint(bool passing = false) : passing_(passing) {
#if __CUDA_ARCH__ >= 800
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0;\n"
        "  @p createpolicy.fractional.L2::evict_first.b64 %0;\n"
        "  @!p createpolicy.fractional.L2::evict_normal.b64 %0; }"
        : "=l"(policy_)
        : "r"(static_cast<unsigned>(passing)));
#endif
  }

  // Calls action(hint). On AMD GPUs the hint is part of an instruction, so each case gets code of its own.
  static ROOK_DEVICE void with(bool passing, auto&& action) {
#ifdef __AMDGCN__
    if (!passing) return action(CacheHint(false));
    keep_order();  // or the compiler would merge the two, and drop the hint
#endif
    action(CacheHint(passing));
    keep_order();
  }

  ROOK_DEVICE Wide operator()(const Wide* address) const {
#if __CUDA_ARCH__ >= 800
    Wide words;
    asm volatile("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(address), "l"(policy_));
    return words;
#elif defined(__AMDGCN__)
    return passing_ ? bits_as<Wide>(__builtin_nontemporal_load(reinterpret_cast<const Words*>(address))) : *address;
#else
    return *address;
#endif
  }

  ROOK_DEVICE void store(Wide* address, const Wide& words) const {
#ifdef __AMDGCN__
    if (passing_) return __builtin_nontemporal_store(bits_as<Words>(words), reinterpret_cast<Words*>(address));
#endif
    *address = words;
  }

 private:
#ifdef __AMDGCN__
  using Words = std::uint32_t __attribute__((ext_vector_type(4)));
#endif
  [[maybe_unused]] bool passing_;
  [[maybe_unused]] std::uint64_t policy_ = 0;
};

}  // namespace rook
