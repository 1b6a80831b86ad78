// Hopper's tiles for 16-bit and 8-bit inputs. Narrower ones fill the chip with a smaller product.
#include "targets/sm90/mainloop.hpp"

using namespace rook;

static void add_tiles(Kernels& kernels) {
  add_hopper<NarrowTile<Half, 256>, NarrowTile<Bfloat16, 256>, NarrowTile<std::int8_t, 256>>(kernels, 160);
  add_hopper<NarrowTile<Half, 192>, NarrowTile<Bfloat16, 192>>(kernels, 161);
  add_hopper<NarrowTile<Half, 128>, NarrowTile<Bfloat16, 128>>(kernels, 162);
  add_hopper<NarrowTile<Half, 64>, NarrowTile<Bfloat16, 64>, NarrowTile<std::int8_t, 64>>(kernels, 163);
}

const Registered<KernelList> list({"sm90", add_tiles});
