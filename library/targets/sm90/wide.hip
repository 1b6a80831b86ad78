// Hopper's tiles for single and double precision.
#include "targets/sm90/mainloop.hpp"

using namespace rook;

static void add_tiles(Kernels& kernels) {
  add_hopper<Bf16x3Tile<float, 128>>(kernels, 170);
  add_hopper<Bf16x3Tile<float, 96>>(kernels, 171);
  add_hopper<Bf16x3Tile<float, 64>>(kernels, 172);
  add_hopper<Bf16x3Tile<Complex<float>, 128>>(kernels, 173);
  add_hopper<DoubleTile<double, 128, 128, 2>>(kernels, 174);
  add_hopper<DoubleTile<double, 128, 64, 4>>(kernels, 175);
  add_hopper<DoubleTile<double, 64, 64, 2>>(kernels, 176);
  add_hopper<DoubleTile<double, 64, 32, 4>>(kernels, 177);
  add_hopper<DoubleTile<Complex<double>, 128, 64, 2>>(kernels, 178);
  add_hopper<DoubleTile<Complex<double>, 64, 32, 2>>(kernels, 179);
}

const Registered<KernelList> list({"sm90", add_tiles});
