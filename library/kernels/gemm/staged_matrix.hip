// The staged loop's tiles on matrix instructions.
#include "kernels/gemm/staged.hpp"

#ifndef ROOK_AMD
#include "arch/matrix/mma.hpp"
#endif

namespace rook {

#ifndef ROOK_AMD
namespace {

template <StagedShape Shape, class... Types> void add_mma(Methods& methods) {
  (methods.push_back(staged_method<Types, MmaFor<Types>, Shape>()), ...);
}

}  // namespace
#endif

void add_staged_matrix_methods([[maybe_unused]] Methods& methods) {
#ifndef ROOK_AMD
  add_mma<StagedShape{128, 128, 4, 2, 2, 2, true}, Half, Bfloat16>(methods);
  add_mma<StagedShape{64, 64, 8, 2, 2, 4}, Half, Bfloat16, std::int8_t>(methods);
  add_mma<StagedShape{128, 128, 8, 2, 4, 1, true}, double>(methods);
  add_mma<StagedShape{64, 64, 8, 2, 2, 3}, double>(methods);
  add_mma<StagedShape{64, 32, 16, 4, 2, 2}, float>(methods);
  add_mma<StagedShape{64, 32, 8, 2, 2, 3}, Complex<double>>(methods);
#endif
}

}  // namespace rook
