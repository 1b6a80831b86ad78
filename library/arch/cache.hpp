// Loads with a hint to the L2 cache, which only NVIDIA GPUs get. For kernel files only.
#pragma once

#include "arch/portability.hpp"

namespace rook {

// The widest access.
using Wide = Run<std::uint32_t, 4>;

// Loads from device memory. What is `passing` through leaves the cache first, so that other data can stay.
class Reader {
 public:
  ROOK_DEVICE explicit Reader([[maybe_unused]] bool passing) {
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
