#include "bench/peer.hpp"
#include "common/device.hpp"
#include "common/text.hpp"

namespace rook::client {

Peer open_cublas(hipStream_t /*stream*/) { fail("--peer cublas needs the cuda back end, and this is ", backend()); }

}  // namespace rook::client
