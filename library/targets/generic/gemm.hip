// The kernels that need no matrix instruction and no particular loader.
#include "kernels/gemm/mainloop/direct.hpp"
#include "kernels/gemm/mainloop/elementwise.hpp"

using namespace rook;

constexpr DirectShape direct[] = {
    {.id = 2, .types = in::f32 | in::c32, .m = 16, .n = 8, .rounds = 2, .waves = 4, .occupancy = 4},
};

template <class... Types> void add_each(Kernels& kernels) { (add_elementwise<Types>(kernels), ...); }

const Registered<KernelList> direct_list({"generic", add_direct<Fma32, direct>});
const Registered<KernelList> elementwise_list(
    {"generic", add_each<Half, Bfloat16, std::int8_t, float, double, Complex<float>, Complex<double>>});
