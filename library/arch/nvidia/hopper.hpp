// Hopper's asynchronous instructions, one wrapper each. `host` has the same names in model.hpp.
#pragma once

#include "arch/numbers.hpp"
#include "arch/nvidia/tensor_map.hpp"
#include "arch/wave.hpp"

namespace rook::hopper {

// Where the hardware keeps byte `offset` of a tile whose rows are `RowBytes` long.
template <int RowBytes> ROOK_DEVICE int swizzled(int offset) { return offset ^ (offset >> 3 & (RowBytes - 16)); }

struct Coordinates {
  int inner, outer, member;

  ROOK_DEVICE Coordinates plus(Coordinates step, int count = 1) const {
    return {inner + count * step.inner, outer + count * step.outer, member + count * step.member};
  }
};

}  // namespace rook::hopper

#ifdef ROOK_HOST
#include "arch/models/hopper.hpp"
#else

namespace rook::hopper {

ROOK_DEVICE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

// A phase ends when all arrivals have come and all expected bytes have landed.
class Barrier {
 public:
  ROOK_DEVICE void initialize(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals));
  }
  ROOK_DEVICE void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }
  ROOK_DEVICE void arrive_in_block(int rank) {
    asm volatile(
        "{ .reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [remote]; "
        "}" ::"r"(shared_address(this)),
        "r"(rank)
        : "memory");
  }
  ROOK_DEVICE void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }
  // For the end of the phase with this parity. A new barrier counts as having ended phase 1.
  ROOK_DEVICE void wait(unsigned parity) {
    asm volatile(
        "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; }" ::"r"(
            shared_address(this)),
        "r"(parity)
        : "memory");
  }

 private:
  std::uint64_t state_;
};

// Makes new barriers known to the block, or to the whole cluster.
ROOK_DEVICE void publish_barriers(bool in_cluster) {
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
  __syncthreads();
  if (in_cluster) asm volatile("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;" ::: "memory");
}

// True in one lane of the wave. Unlike a test of the lane's number, this lets the compiler issue bulk copies directly.
ROOK_DEVICE bool is_elected() {
  unsigned elected;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; selp.u32 %0, 1, 0, one; }" : "=r"(elected));
  return elected != 0;
}

template <int Registers> ROOK_DEVICE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}
template <int Registers> ROOK_DEVICE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

ROOK_DEVICE void prefetch_map(const TensorMap& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map)); }

// Makes a map in device memory that differs from `pattern` in its address alone.
ROOK_DEVICE void publish_map(TensorMap& map, const TensorMap& pattern, void* data) {
  map = pattern;
  asm volatile("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1;" ::"l"(__cvta_generic_to_global(&map)),
               "l"(data)
               : "memory");
  asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
}

// Before such a map is used. The accelerator may still hold an older one from the same place.
ROOK_DEVICE void acquire_map(const TensorMap& map) {
  asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(&map) : "memory");
}

// A box to shared memory; with `blocks` above 1, to the same place and barrier in every block of the cluster.
ROOK_DEVICE void load_box(void* to, const TensorMap& map, Coordinates at, Barrier& landed, int blocks) {
#define ROOK_LOAD_BOX(MULTICAST, MASK)                                                                          \
  asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" MULTICAST          \
               " [%0], [%1, {%2,%3,%4}], [%5]" MASK ";" ::"r"(shared_address(to)),                              \
               "l"(&map), "r"(at.inner), "r"(at.outer), "r"(at.member), "r"(shared_address(&landed)), "h"(mask) \
               : "memory")
  const auto mask = static_cast<std::uint16_t>((1 << blocks) - 1);
  if (blocks == 1) {
    ROOK_LOAD_BOX("", "");
  } else {
    ROOK_LOAD_BOX(".multicast::cluster", ", %6");
  }
#undef ROOK_LOAD_BOX
}

ROOK_DEVICE void store_box(const void* from, const TensorMap& map, Coordinates at) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1,%2,%3}], [%4]; cp.async.bulk.commit_group;" ::"l"(
          &map),
      "r"(at.inner), "r"(at.outer), "r"(at.member), "r"(shared_address(from))
      : "memory");
}

// Until none of this thread's stores still reads shared memory.
ROOK_DEVICE void wait_for_stores() { asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory"); }

// Orders ordinary accesses of shared memory before those of the accelerator.
ROOK_DEVICE void fence_shared_memory() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// Four 8 by 8 matrices of 16-bit elements. Lane l names row l % 8 of matrix l / 8.
template <bool Transposed> ROOK_DEVICE void load_matrices(const void* row, std::uint32_t (&words)[4]) {
#define ROOK_LOAD_MATRICES(TRANSPOSE)                                                       \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" TRANSPOSE ".shared.b16 {%0,%1,%2,%3}, [%4];" \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])             \
               : "r"(shared_address(row))                                                   \
               : "memory")
  if constexpr (Transposed)
    ROOK_LOAD_MATRICES(".trans");
  else
    ROOK_LOAD_MATRICES("");
#undef ROOK_LOAD_MATRICES
}
ROOK_DEVICE void store_transposed_matrices(void* row, const std::uint32_t (&words)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(shared_address(row)),
               "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
               : "memory");
}

ROOK_DEVICE void begin_multiplies() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
ROOK_DEVICE void commit_multiplies() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Pending> ROOK_DEVICE void wait_for_multiplies() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from moving uses of the sums across the statements above.
template <class Sum, int Count> ROOK_DEVICE void pin(Sum (&sums)[Count]) {
  repeat<Count>([&](int i) {
    if constexpr (std::is_integral_v<Sum>)
      asm volatile("" : "+r"(sums[i])::"memory");
    else
      asm volatile("" : "+f"(sums[i])::"memory");
  });
}

// clang-format off
#define ROOK_SUMS_8(C, I) C(d[I]), C(d[(I) + 1]), C(d[(I) + 2]), C(d[(I) + 3]), C(d[(I) + 4]), C(d[(I) + 5]), C(d[(I) + 6]), C(d[(I) + 7])
#define ROOK_SUMS_32(C, I) ROOK_SUMS_8(C, I), ROOK_SUMS_8(C, (I) + 8), ROOK_SUMS_8(C, (I) + 16), ROOK_SUMS_8(C, (I) + 24)
#define ROOK_SUMS_64(C, I) ROOK_SUMS_32(C, I), ROOK_SUMS_32(C, (I) + 32)
#define ROOK_SUMS_48(C, I) ROOK_SUMS_32(C, I), ROOK_SUMS_8(C, (I) + 32), ROOK_SUMS_8(C, (I) + 40)
#define ROOK_SUMS_96(C, I) ROOK_SUMS_64(C, I), ROOK_SUMS_32(C, (I) + 64)
#define ROOK_SUMS_128(C, I) ROOK_SUMS_64(C, I), ROOK_SUMS_64(C, (I) + 64)
#define ROOK_TEN(TENS) ",%" #TENS "0,%" #TENS "1,%" #TENS "2,%" #TENS "3,%" #TENS "4,%" #TENS "5,%" #TENS "6,%" #TENS "7,%" #TENS "8,%" #TENS "9"
#define ROOK_LIST_30 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9" ROOK_TEN(1) ROOK_TEN(2)
#define ROOK_LIST_60 ROOK_LIST_30 ROOK_TEN(3) ROOK_TEN(4) ROOK_TEN(5)
#define ROOK_LIST_120 ROOK_LIST_60 ROOK_TEN(6) ROOK_TEN(7) ROOK_TEN(8) ROOK_TEN(9) ROOK_TEN(10) ROOK_TEN(11)
#define ROOK_LIST_32 " {" ROOK_LIST_30 ",%30,%31}, "
#define ROOK_LIST_48 " {" ROOK_LIST_30 ROOK_TEN(3) ",%40,%41,%42,%43,%44,%45,%46,%47}, "
#define ROOK_LIST_64 " {" ROOK_LIST_60 ",%60,%61,%62,%63}, "
#define ROOK_LIST_96 " {" ROOK_LIST_60 ROOK_TEN(6) ROOK_TEN(7) ROOK_TEN(8) ",%90,%91,%92,%93,%94,%95}, "
#define ROOK_LIST_128 " {" ROOK_LIST_120 ",%120,%121,%122,%123,%124,%125,%126,%127}, "
#define ROOK_WGMMA(N, COUNT, TYPES, C, OPERANDS, ...) \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #N TYPES ROOK_LIST_##COUNT OPERANDS ";" : ROOK_SUMS_##COUNT(C, 0) : __VA_ARGS__)
#define ROOK_WGMMA_OF_TYPE(N, COUNT, DESCRIPTORS, TRANSPOSES)                                                     \
  if constexpr (std::is_same_v<T, Half>) {                                                                        \
    ROOK_WGMMA(N, COUNT, "k16.f32.f16.f16", "+f", DESCRIPTORS ", 1, 1, 1, " TRANSPOSES, "l"(a), "l"(b), "n"(int{MnMajorA}), "n"(int{MnMajorB}));   \
  } else if constexpr (std::is_same_v<T, Bfloat16>) {                                                             \
    ROOK_WGMMA(N, COUNT, "k16.f32.bf16.bf16", "+f", DESCRIPTORS ", 1, 1, 1, " TRANSPOSES, "l"(a), "l"(b), "n"(int{MnMajorA}), "n"(int{MnMajorB})); \
  } else {                                                                                                        \
    ROOK_WGMMA(N, COUNT, "k32.s32.s8.s8", "+r", DESCRIPTORS ", 1", "l"(a), "l"(b));                               \
  }

// d += a b^T for 64 rows of a, 2 * Count of b and 32 bytes of k, both described in shared memory.
template <class T, bool MnMajorA, bool MnMajorB, int Count>
ROOK_DEVICE void wgmma(std::uint64_t a, std::uint64_t b, Arithmetic<T> (&d)[Count]) {
  if constexpr (Count == 32) {
    ROOK_WGMMA_OF_TYPE(64, 32, "%32, %33", "%34, %35")
  } else if constexpr (Count == 64) {
    ROOK_WGMMA_OF_TYPE(128, 64, "%64, %65", "%66, %67")
  } else if constexpr (Count == 96) {
    ROOK_WGMMA_OF_TYPE(192, 96, "%96, %97", "%98, %99")
  } else {
    ROOK_WGMMA_OF_TYPE(256, 128, "%128, %129", "%130, %131")
  }
}

// The same for k-major bfloat16, with a in registers. Without `Add`, d is overwritten.
template <bool Add, int Count> ROOK_DEVICE void wgmma(const std::uint32_t (&a)[4], std::uint64_t b, float (&d)[Count]) {
  if constexpr (Count == 32) {
    ROOK_WGMMA(64, 32, "k16.f32.bf16.bf16", "+f", "{%32,%33,%34,%35}, %36, %37, 1, 1, 0", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{Add}));
  } else if constexpr (Count == 48) {
    ROOK_WGMMA(96, 48, "k16.f32.bf16.bf16", "+f", "{%48,%49,%50,%51}, %52, %53, 1, 1, 0", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{Add}));
  } else {
    ROOK_WGMMA(128, 64, "k16.f32.bf16.bf16", "+f", "{%64,%65,%66,%67}, %68, %69, 1, 1, 0", "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b), "n"(int{Add}));
  }
}
// clang-format on

}  // namespace rook::hopper

#endif

namespace rook::hopper {

// Names a swizzled tile to wgmma. Groups of 8 rows are adjacent; in an mn-major tile, boxes of 64 rows are.
template <int RowBytes> ROOK_DEVICE std::uint64_t descriptor(const void* tile) {
  constexpr std::uint64_t box_bytes = 64 * RowBytes, group_bytes = 8 * RowBytes, swizzle = RowBytes == 128 ? 1 : 2;
  return (shared_address(tile) & 0x3ffff) >> 4 | box_bytes >> 4 << 16 | group_bytes >> 4 << 32 | swizzle << 62;
}

}  // namespace rook::hopper
