// The streaming loop's tiles.
#include "kernels/gemm/method.hpp"

#ifndef ROOK_AMD
#include "arch/matrix/mma.hpp"
#include "kernels/gemm/streaming.hpp"

namespace rook {
namespace {

template <DirectShape Shape, class... Types> void add(Methods& methods) {
  (methods.push_back(streaming_method<Types, MmaFor<Types>, Shape>()), ...);
}

}  // namespace
}  // namespace rook
#endif

void rook::add_streaming_methods([[maybe_unused]] Methods& methods) {
#ifndef ROOK_AMD
  add<DirectShape{16, 8, 2, 1, 4, 7}, float, double>(methods);
  add<DirectShape{16, 16, 4, 1, 4, 6}, float>(methods);
  add<DirectShape{16, 16, 2, 2, 4, 5}, double>(methods);
  add<DirectShape{32, 8, 2, 1, 4, 7, 4}, float>(methods);
  add<DirectShape{32, 24, 2, 3, 4, 4}, float>(methods);
  add<DirectShape{32, 24, 2, 3, 4, 3}, double>(methods);
  add<DirectShape{16, 16, 1, 3, 4, 4}, Complex<double>>(methods);
  add<DirectShape{16, 24, 2, 3, 4, 3}, Complex<float>>(methods);
  add<DirectShape{16, 16, 4, 1, 4, 8}, Half, Bfloat16>(methods);
  add<DirectShape{32, 32, 4, 2, 4, 4, 2}, Half, Bfloat16>(methods);
  add<DirectShape{64, 32, 4, 2, 4, 3, 2}, Half, Bfloat16>(methods);
  add<DirectShape{64, 32, 4, 2, 4, 3, 8}, Half, Bfloat16>(methods);
#endif
}
