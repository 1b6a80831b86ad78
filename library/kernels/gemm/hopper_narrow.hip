// The Hopper loop's tiles for 16-bit and 8-bit inputs.
#include "kernels/gemm/method.hpp"

#ifndef ROOK_AMD
#include "kernels/gemm/hopper.hpp"
#endif

void rook::add_hopper_narrow_methods([[maybe_unused]] Methods& methods) {
#ifndef ROOK_AMD
  methods.insert(methods.end(),
                 {hopper_method<NarrowTile<Half, 256>>(), hopper_method<NarrowTile<Bfloat16, 256>>(),
                  hopper_method<NarrowTile<Half, 192>>(), hopper_method<NarrowTile<Bfloat16, 192>>(),
                  hopper_method<NarrowTile<Half, 128>>(), hopper_method<NarrowTile<Bfloat16, 128>>(),
                  hopper_method<NarrowTile<Half, 64>>(), hopper_method<NarrowTile<Bfloat16, 64>>(),
                  hopper_method<NarrowTile<std::int8_t, 256>>(), hopper_method<NarrowTile<std::int8_t, 64>>()});
#endif
}
