// Loads with a hint to the L2 cache, which only NVIDIA GPUs get. For kernel files only.
#pragma once

#include "arch/portability.hpp"

namespace rook {

// The widest access.
using Wide = Vec<std::uint32_t, 4>;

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

// Loads from device memory. What is `passing` through leaves the cache first, so that other data can stay.
class HintedLoad {
 public:
  ROOK_DEVICE explicit HintedLoad([[maybe_unused]] bool passing) {
#if __CUDA_ARCH__ >= 800
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0;\n"
        "  @p createpolicy.fractional.L2::evict_first.b64 %0;\n"
        "  @!p createpolicy.fractional.L2::evict_normal.b64 %0; }"
        : "=l"(policy_)
        : "r"(static_cast<unsigned>(passing)));
#endif
  }

  ROOK_DEVICE Wide operator()(const Wide* address) const {
#if __CUDA_ARCH__ >= 800
    Wide words;
    asm volatile("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(address), "l"(policy_));
    return words;
#else
    return *address;
#endif
  }

 private:
  [[maybe_unused]] std::uint64_t policy_ = 0;
};

}  // namespace rook
