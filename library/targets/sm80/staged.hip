// The staged mainloop's tiles: for large products, or on Hopper for middle ones and as stand-ins.
#include "arch/nvidia/mma.hpp"
#include "kernels/gemm/mainloop/staged.hpp"

using namespace rook;

// clang-format off
constexpr StagedShape on_fma[] = {
    {.id = 140, .types = in::f32, .m = 128, .n = 128, .vecs = 4, .down = 2, .across = 2, .occupancy = 2, .steady = true},
    {.id = 141, .types = in::f32, .m = 64, .n = 64, .vecs = 8, .down = 2, .across = 2, .occupancy = 3},
    {.id = 142, .types = in::c32, .m = 64, .n = 64, .vecs = 4, .down = 2, .across = 2, .occupancy = 3},
};

constexpr StagedShape on_mma[] = {
    {.id = 143, .types = in::halves, .m = 128, .n = 128, .vecs = 4, .down = 2, .across = 2, .occupancy = 2, .steady = true},
    {.id = 144, .types = in::narrow, .m = 64, .n = 64, .vecs = 8, .down = 2, .across = 2, .occupancy = 4},
    {.id = 145, .types = in::f64, .m = 128, .n = 128, .vecs = 8, .down = 2, .across = 4, .occupancy = 1, .steady = true},
    {.id = 146, .types = in::f64, .m = 64, .n = 64, .vecs = 8, .down = 2, .across = 2, .occupancy = 3},
    {.id = 147, .types = in::f32, .m = 64, .n = 32, .vecs = 16, .down = 4, .across = 2, .occupancy = 2},
    {.id = 148, .types = in::c64, .m = 64, .n = 32, .vecs = 8, .down = 2, .across = 2, .occupancy = 3},
};
// clang-format on

template <class T> using FmaFor = std::conditional_t<is_complex<T>, Fma<T>, FmaOnQuads>;
const Registered<KernelList> fma_list({"sm80", add_staged<FmaFor, on_fma>});
const Registered<KernelList> mma_list({"sm80", add_staged<MmaFor, on_mma>});
