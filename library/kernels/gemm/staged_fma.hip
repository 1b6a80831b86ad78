// The staged loop's tiles without matrix instructions.
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

// NVIDIA chips have tiles of their own: AMD's compiler spills with their 128 sums a lane, and needs another loader.
template <class T, bool ForNvidia> struct FmaOn : Fma<T> {
  static constexpr double rate(Family family) { return is_nvidia(family) == ForNvidia ? Fma<T>::rate(family) : 0; }
};

template <class T, StagedShape Shape, bool ForNvidia = false> void add(Methods& methods) {
  methods.push_back(staged_method<T, FmaOn<T, ForNvidia>, Shape>());
}

}  // namespace

void add_staged_fma_methods(Methods& methods) {
  methods.push_back(staged_method<float, FmaOnQuads, StagedShape{128, 128, 4, 2, 2, 2, true}>());
  methods.push_back(staged_method<float, FmaOnQuads, StagedShape{64, 64, 8, 2, 2, 3}>());
  add<Complex<float>, StagedShape{64, 64, 4, 2, 2, 3}, true>(methods);
#ifndef ROOK_CUDA
  add<float, StagedShape{128, 128, 4, 2, 4, 2}>(methods);
  add<float, StagedShape{64, 64, 4, 2, 2, 4}>(methods);
  add<Complex<float>, StagedShape{64, 64, 4, 2, 2, 3}>(methods);
  add<double, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Complex<double>, StagedShape{64, 32, 4, 2, 2, 2}>(methods);
  add<Half, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<Bfloat16, StagedShape{64, 64, 4, 2, 2, 2}>(methods);
  add<std::int8_t, StagedShape{32, 32, 4, 2, 2, 4}>(methods);
#endif
}

}  // namespace rook
