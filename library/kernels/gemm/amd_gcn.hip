// The 64-lane FMA tiles: all that GCN has, and what CDNA uses when it lacks an instruction or is told not to use it.
#ifndef ROOK_CUDA

#include "kernels/gemm/direct.hpp"
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <StagedShape Shape, class... Types> void add(Methods& methods) {
  (methods.push_back(direct_method<Types, Fma<Types, 64>, DirectShape{16, 8, 16 / sizeof(Types), 2, 4, 4}>()), ...);
  (methods.push_back(staged_method<Types, Fma<Types, 64>, Shape>()), ...);
}

}  // namespace

// Two waves on a SIMD have 128 registers each.
void add_gcn_methods(Methods& methods) {
  add<StagedShape{128, 64, 4, 2, 2, 2}, float>(methods);
  add<StagedShape{64, 64, 4, 2, 2, 2}, double, Complex<float>, Half, Bfloat16>(methods);
  add<StagedShape{32, 32, 8, 2, 2, 2}, Complex<double>, std::int8_t>(methods);
}

}  // namespace rook

#endif
