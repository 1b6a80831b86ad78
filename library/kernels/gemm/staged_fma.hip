// The staged loop's tiles without matrix instructions.
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <class T, StagedShape Shape> void add(Methods& methods) {
  methods.push_back(staged_method<T, Fma<T>, Shape>());
}

// AMD's compiler spills with the 128 sums a lane that suit NVIDIA's.
template <bool ForNvidia> struct LargeFma : Fma<float> {
  static constexpr double rate(Family family) { return is_nvidia(family) == ForNvidia ? Fma::rate(family) : 0; }
};

}  // namespace

void add_staged_fma_methods(Methods& methods) {
  methods.push_back(staged_method<float, LargeFma<true>, StagedShape{128, 128, 4, 2, 2, 2}>());
  add<float, StagedShape{64, 64, 4, 2, 2, 4}>(methods);
  add<Complex<float>, StagedShape{64, 64, 4, 2, 2, 3}>(methods);
#ifndef ROOK_CUDA
  methods.push_back(staged_method<float, LargeFma<false>, StagedShape{128, 128, 4, 2, 4, 2}>());
  add<double, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Complex<double>, StagedShape{64, 32, 4, 2, 2, 2}>(methods);
  add<Half, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Bfloat16, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<std::int8_t, StagedShape{64, 64, 8, 2, 2, 2}>(methods);
#endif
}

}  // namespace rook
