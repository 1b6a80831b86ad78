// The one way in which the library writes text.
#pragma once

#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <string_view>

namespace rook {

// Writes the pieces and a newline. False, with errno set, if the file refuses them.
// It takes no lock and no memory, so it works in an exit() from a signal handler, whatever that has interrupted.
// One system call has the whole line, which is what keeps the lines of threads and processes apart.
template <class... Pieces> bool write_line(int descriptor, const Pieces&... pieces) {
  const auto part_of = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  iovec parts[] = {part_of(pieces)..., part_of("\n")};
  for (std::span<iovec> rest = parts;;) {
    ssize_t written = writev(descriptor, rest.data(), static_cast<int>(rest.size()));
    if (written < 0) {
      if (errno != EINTR && errno != EAGAIN) return false;
      pollfd room{descriptor, POLLOUT};
      poll(&room, 1, -1);
      continue;
    }
    for (; !rest.empty() && written >= static_cast<ssize_t>(rest[0].iov_len); rest = rest.subspan(1))
      written -= static_cast<ssize_t>(rest[0].iov_len);
    if (rest.empty()) return true;
    rest[0] = {static_cast<char*>(rest[0].iov_base) + written, rest[0].iov_len - written};
  }
}

}  // namespace rook
