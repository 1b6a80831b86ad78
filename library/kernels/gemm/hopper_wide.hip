// The Hopper loop's tiles for single and double precision.
#include "kernels/gemm/method.hpp"

#ifndef ROOK_AMD
#include "kernels/gemm/hopper.hpp"
#endif

void rook::add_hopper_wide_methods([[maybe_unused]] Methods& methods) {
#ifndef ROOK_AMD
  using C = Complex<float>;
  using Z = Complex<double>;
  methods.insert(methods.end(),
                 {hopper_method<SplitTile<float, 128>>(), hopper_method<SplitTile<float, 96>>(),
                  hopper_method<SplitTile<float, 64>>(), hopper_method<SplitTile<C, 128>>(),
                  hopper_method<DoubleTile<double, 128, 128, 2>>(), hopper_method<DoubleTile<double, 128, 64, 4>>(),
                  hopper_method<DoubleTile<double, 64, 64, 2>>(), hopper_method<DoubleTile<double, 64, 32, 4>>(),
                  hopper_method<DoubleTile<Z, 128, 64, 2>>(), hopper_method<DoubleTile<Z, 64, 32, 2>>()});
#endif
}
