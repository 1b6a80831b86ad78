// CDNA's tiles. With 64 KiB of LDS only one large tile fits on a compute unit, so it has two waves for each SIMD.
#ifndef ROOK_CUDA

#include "arch/matrix/mfma.hpp"
#include "kernels/gemm/direct.hpp"
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <StagedShape Shape, class... Types> void add_staged(Methods& methods) {
  (methods.push_back(staged_method<Types, MfmaFor<Types>, Shape>()), ...);
}

template <class... Types> void add_direct(Methods& methods) {
  (methods.push_back(direct_method<Types, MfmaFor<Types>, DirectShape{16, 16, 16 / sizeof(Types), 2, 4, 4}>()), ...);
}

}  // namespace

void add_cdna_methods(Methods& methods) {
  using C = Complex<float>;
  using Z = Complex<double>;
  add_direct<float, double, C, Z, Half, Bfloat16, std::int8_t>(methods);
  add_staged<StagedShape{64, 64, 4, 2, 2, 3}, float, double, C, Z, Half, Bfloat16, std::int8_t>(methods);
  add_staged<StagedShape{128, 128, 4, 4, 2, 1}, double, C>(methods);
  add_staged<StagedShape{256, 128, 4, 4, 2, 1}, float, Half, Bfloat16, std::int8_t>(methods);
  add_staged<StagedShape{256, 128, 8, 4, 2, 1}, Half, Bfloat16>(methods);  // needs CDNA4's LDS
}

}  // namespace rook

#endif
