// What the bench measures besides the speed of calls.
#include <fmt/format.h>

#include <chrono>

#include "bench/bench_operands.hpp"
#include "bench/modes.hpp"
#include "bench/peer.hpp"
#include "common/accuracy.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

// `create` makes a handle, which lives as long as its result does. `call` takes that result.
void print_start_up_of(std::string_view library, const auto& create, const auto& call) {
  using Clock = std::chrono::steady_clock;
  const auto timed = [](const auto& action) {
    const Clock::time_point start = Clock::now();
    action();
    check(hipDeviceSynchronize(), "The device");
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  };
  const auto taken_mb = [free = free_device_memory()] {
    return (as_double(free) - as_double(free_device_memory())) / 1e6;
  };
  std::optional<decltype(create())> handle;
  const double creating = timed([&] { handle.emplace(create()); }), idle = taken_mb();
  const double calling = timed([&] { call(*handle); });
  print(fmt::format("| {} | {:.1f} | {:.1f} | {:.1f} | {:.1f} |", library, creating, calling, idle, taken_mb()));
}

}  // namespace

bool print_accuracy(const Settings& settings) {
  const Handle handle(settings.workspace);
  const std::optional<Peer> peer =
      settings.peer.empty() ? std::nullopt : std::optional(open_peer(settings.peer, handle.stream()));
  print("The largest |error| / (|A||B|):\n");
  print(concat("| Routine | Data | m = n | k | rookBLAS | Sequential FMA |",
               peer ? concat(' ', peer->description, " |") : ""));
  print(concat("|---|---|---|---|---|---|", peer ? "---|" : ""));
  for (const char letter : {'s', 'c'}) {
    for (const Data data : all_data) {
      for (const Accuracy::Size size : Accuracy::sizes()) {
        const Accuracy accuracy(letter, data, size);
        check(accuracy.call()(handle), "rocblas_gemm_ex");
        std::string line = fmt::format("| {}gemm | {} | {} | {} | {:.1e} | {:.1e} |", letter, name(data), size.order,
                                       size.k, accuracy.take_error(), accuracy.fma_error());
        if (peer) {
          peer->translate(accuracy.call().redirected(*problem("gemm", {&letter, 1}).function))();
          line += fmt::format(" {:.1e} |", accuracy.take_error());
        }
        print(line);
      }
    }
  }
  return true;
}

bool print_start_up(const Settings& settings) {
  Problem sgemm = problem("gemm", "s");
  sgemm.m = sgemm.n = sgemm.k = on_gpu() ? 1024 : 64;
  sgemm.fit();
  Arena arena;
  const BenchOperands operands(sgemm, arena);
  const Call call = operands.calls(sgemm)[0];
  const Stream stream = make_stream();
  check(hipDeviceSynchronize(), "The device");
  print(concat("| Library | First handle, ms | First sgemm of order ", sgemm.n,
               ", ms | Idle handle, MB | After the call, MB |"));
  print("|---|--:|--:|--:|--:|");
  print_start_up_of("rookBLAS", [] { return Handle(); }, [&](const Handle& handle) { check(call(handle)); });
  if (settings.peer.empty()) return true;
  print_start_up_of(
      settings.peer, [&] { return open_peer(settings.peer, stream.get()); },
      [&](const Peer& peer) { peer.translate(call)(); });
  return true;
}

}  // namespace rook::client
