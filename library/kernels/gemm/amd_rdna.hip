// RDNA's tiles on WMMA. Its wider types use the 32-lane FMA tiles. A multiprocessor here is a pair of compute units.
#ifndef ROOK_CUDA

#include "arch/matrix/wmma.hpp"
#include "kernels/gemm/direct.hpp"
#include "kernels/gemm/staged.hpp"

namespace rook {
namespace {

template <class T, class Instruction> void add(Methods& methods) {
  constexpr int run_length = greater<int>(16 / sizeof(T), Instruction::elements);
  methods.push_back(direct_method<T, Instruction, DirectShape{16, 16, run_length, 2, 4, 8}>());
  methods.push_back(staged_method<T, Instruction, StagedShape{64, 64, 4, 2, 2, 6}>());
  methods.push_back(staged_method<T, Instruction, StagedShape{128, 128, 4, 2, 4, 2}>());
}

template <class... Types> void add_both_generations(Methods& methods) {
  ((add<Types, WmmaRdna3<Types>>(methods), add<Types, WmmaRdna4<Types>>(methods)), ...);
}

}  // namespace

void add_rdna_methods(Methods& methods) { add_both_generations<Half, Bfloat16, std::int8_t>(methods); }

}  // namespace rook

#endif
