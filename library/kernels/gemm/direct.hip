// The direct loop's tiles.
#include "kernels/gemm/direct.hpp"

#ifndef ROOK_AMD
#include "arch/matrix/mma.hpp"
#endif

namespace rook {
namespace {

template <class... Types> void add_fma(Methods& methods) {
  (methods.push_back(direct_method<Types, Fma<Types>, DirectShape{16, 8, 16 / sizeof(Types), 2, 4, 4}>()), ...);
}

#ifndef ROOK_AMD
template <DirectShape Shape, class... Types> void add_mma(Methods& methods) {
  (methods.push_back(direct_method<Types, MmaFor<Types>, Shape>()), ...);
}
#endif

}  // namespace

void add_direct_methods(Methods& methods) {
  using C = Complex<float>;
  using Z = Complex<double>;
  add_fma<float, C>(methods);
#ifndef ROOK_CUDA
  add_fma<double, Z, Half, Bfloat16, std::int8_t>(methods);
#endif
#ifndef ROOK_AMD
  add_mma<DirectShape{16, 8, 4, 2, 8, 3}, float>(methods);
  add_mma<DirectShape{16, 8, 2, 1, 8, 4}, double>(methods);
  add_mma<DirectShape{16, 16, 4, 1, 4, 7}, float>(methods);
  add_mma<DirectShape{16, 16, 2, 2, 8, 3}, double>(methods);
  add_mma<DirectShape{32, 32, 4, 1, 4, 4}, float>(methods);
  add_mma<DirectShape{32, 16, 4, 1, 8, 2, 4}, float>(methods);
  add_mma<DirectShape{16, 16, 2, 4, 8, 2, 2}, double>(methods);
  add_mma<DirectShape{32, 32, 2, 1, 4, 4}, double>(methods);
  add_mma<DirectShape{16, 8, 1, 3, 8, 3}, C, Z>(methods);
  add_mma<DirectShape{16, 16, 1, 3, 4, 4}, Z>(methods);
  add_mma<DirectShape{16, 16, 1, 4, 8, 2}, Z>(methods);
  add_mma<DirectShape{16, 16, 2, 2, 8, 2, 2}, C>(methods);
  add_mma<DirectShape{32, 16, 2, 1, 4, 3}, C>(methods);
  add_mma<DirectShape{16, 16, 4, 1, 8, 4}, Half, Bfloat16>(methods);
  add_mma<DirectShape{16, 16, 8, 1, 8, 3, 2}, Half, Bfloat16>(methods);
  add_mma<DirectShape{32, 32, 8, 1, 4, 4}, Half, Bfloat16>(methods);
  add_mma<DirectShape{16, 16, 8, 1, 8, 4}, std::int8_t>(methods);
#endif
}

}  // namespace rook
