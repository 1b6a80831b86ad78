// The staged loop's tiles without matrix instructions.
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <class T, StagedShape Shape> void add(Methods& methods) {
  methods.push_back(staged_method<T, Fma<T>, Shape>());
}

// AMD's compiler spills with the 128 sums a lane that suit NVIDIA's, so other chips have tiles of their own.
#ifndef ROOK_CUDA
struct FmaElsewhere : Fma<float> {
  static constexpr double rate(Family family) { return is_nvidia(family) ? 0 : Fma::rate(family); }
};
#endif

}  // namespace

void add_staged_fma_methods(Methods& methods) {
  methods.push_back(staged_method<float, FmaOnQuads, StagedShape{128, 128, 4, 2, 2, 2, true}>());
  methods.push_back(staged_method<float, FmaOnQuads, StagedShape{64, 64, 8, 2, 2, 3}>());
  add<Complex<float>, StagedShape{64, 64, 4, 2, 2, 3}>(methods);
#ifndef ROOK_CUDA
  methods.push_back(staged_method<float, FmaElsewhere, StagedShape{128, 128, 4, 2, 4, 2}>());
  methods.push_back(staged_method<float, FmaElsewhere, StagedShape{64, 64, 4, 2, 2, 4}>());
  add<double, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Complex<double>, StagedShape{64, 32, 4, 2, 2, 2}>(methods);
  add<Half, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Bfloat16, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<std::int8_t, StagedShape{64, 64, 8, 2, 2, 2}>(methods);
#endif
}

}  // namespace rook
