// The library that ours is timed beside.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "common/function.hpp"

namespace rook::client {

// Thrown by a call that the peer refuses for its types or sizes.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Peer {
  std::string description;
  std::function<void(bool)> set_device_mode;

  // The same work in the peer's terms, or nothing if it has no such routine. The result throws if its call fails.
  std::function<std::function<void()>(const Call&)> translate;
};

Peer open_cublas(hipStream_t stream);  // fails unless the back end is cuda
Peer open_library(const std::string& path, hipStream_t stream);

inline Peer open_peer(const std::string& name, hipStream_t stream) {
  return name == "cublas" ? open_cublas(stream) : open_library(name, stream);
}

}  // namespace rook::client
