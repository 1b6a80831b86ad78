// The 64-lane FMA tiles: all that GCN has, and what CDNA uses when it lacks an instruction or is told not to use it.
#ifndef ROOK_CUDA

#include "kernels/gemm/direct.hpp"
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <class T> void add(Methods& methods) {
  constexpr StagedShape shape = sizeof(T) == 4 ? StagedShape{128, 64, 4, 2, 2, 2} : StagedShape{64, 64, 4, 2, 2, 2};
  methods.push_back(direct_method<T, Fma<T, 64>, DirectShape{16, 8, 16 / sizeof(T), 2, 4, 4}>());
  methods.push_back(staged_method<T, Fma<T, 64>, shape>());
}

template <class... Types> void add_all(Methods& methods) { (add<Types>(methods), ...); }

}  // namespace

void add_gcn_methods(Methods& methods) {
  add_all<float, double, Complex<float>, Complex<double>, Half, Bfloat16, std::int8_t>(methods);
}

}  // namespace rook

#endif
