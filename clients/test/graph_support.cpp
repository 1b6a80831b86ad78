#include "test/graph_support.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

#include "common/text.hpp"
#include "test/loan.hpp"

namespace rook::client {
namespace {

bool has_only_plain_nodes(const Graph& graph) {
  size_t count = 0;
  check(hipGraphGetNodes(graph.get(), nullptr, &count));
  std::vector<hipGraphNode_t> nodes(count);
  if (count > 0) check(hipGraphGetNodes(graph.get(), nodes.data(), &count));
  return std::ranges::all_of(nodes, [](hipGraphNode_t node) {
    hipGraphNodeType type{};
    check(hipGraphNodeGetType(node, &type));
    return type == hipGraphNodeTypeKernel || type == hipGraphNodeTypeMemset || type == hipGraphNodeTypeMemcpy;
  });
}

Graph clone_of(const Graph& graph) {
  hipGraph_t clone = nullptr;
  check(hipGraphClone(&clone, graph.get()), "Cloning the graph");
  return Graph(clone);
}

Graph parent_of(const Graph& graph) {
  hipGraph_t made = nullptr;
  check(hipGraphCreate(&made, 0));
  Graph parent(made);
  hipGraphNode_t node = nullptr;
  check(hipGraphAddChildGraphNode(&node, made, nullptr, 0, graph.get()), "Embedding the graph");
  return parent;
}

}  // namespace

Graph capture(hipStream_t stream, const std::function<void()>& calls) {
  const auto end = [&] {
    hipGraph_t graph = nullptr;
    const hipError_t error = hipStreamEndCapture(stream, &graph);
    return std::pair(Graph(graph), error);
  };
  check(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  try {
    calls();
  } catch (...) {
    end();
    throw;
  }
  auto [graph, error] = end();
  check(error, "The capture");
  return std::move(graph);
}

Graph capture(const Handle& handle, const Trial& trial) {
  return capture(handle.stream(), [&] { check(trial.run(handle), concat("In a capture, ", trial.problem.command())); });
}

Instance instantiate(const Graph& graph) {
  hipGraphExec_t instance = nullptr;
  check(hipGraphInstantiate(&instance, graph.get(), nullptr, nullptr, 0), "Instantiating the graph");
  return Instance(instance);
}

void update(const Instance& instance, const Graph& graph) {
  hipGraphNode_t culprit = nullptr;
  hipGraphExecUpdateResult result{};
  check(hipGraphExecUpdate(instance.get(), graph.get(), &culprit, &result), "Updating the instance");
}

bool expect_replay_right(const Instance& instance, hipStream_t stream, Trial& trial, std::string_view circumstance) {
  trial.reset();
  check(hipGraphLaunch(instance.get(), stream));
  return expect_verified(trial, rocblas_status_success, concat(circumstance, ": "));
}

void expect_capturable(Trial& trial) {
  const Stream other = make_stream();
  std::optional<Handle> handle(std::in_place);
  Graph graph = capture(*handle, trial);
  if (!has_only_plain_nodes(graph)) return report(trial.problem, "The graph has a node of another kind");
  trial.reset();
  if (!expect_right(*handle, trial)) return;

  const Instance first = instantiate(graph), second = instantiate(graph);
  const Instance cloned = instantiate(clone_of(graph)), embedded = instantiate(parent_of(graph));
  graph.reset();
  update(second, capture(*handle, trial));
  for (const auto& [instance, kind] : {std::pair{&first, "As a graph"},
                                       {&cloned, "As a clone"},
                                       {&embedded, "As a child graph"},
                                       {&second, "As an updated instance"}}) {
    trial.reset();
    check(hipGraphLaunch(instance->get(), other.get()));
    trial.fetch();
    if (!trial.repeated()) return report(trial.problem, concat(kind, ", it gave other bits than a direct call"));
  }

  borrow_and_return(*handle, size_t{2} << 20);
  handle.reset();
  if (trial.problem.device_mode) {
    trial.problem.alpha *= -1;
    trial.problem.beta *= -1;
  }
  trial.redraw();
  expect_replay_right(second, other.get(), trial, "On new data, after the handle's end");
}

std::list<Trial> trials_that_share_memory() {
  const int64_t scale = large_sizes() ? 8 : 1;
  std::list<Trial> trials;
  for (Problem p :
       {with(problem("dot", "s"), {{"n", 30000 * scale}}), with(problem("gemv", "d"), {{"m", 8}, {"n", 4000 * scale}}),
        with(problem("trmv", "s"), {{"n", 300 + (60 * scale)}}), with(problem("trsv", "d"), {{"n", 130 * scale}}),
        with(problem("gemm", "s"), {{"m", 20}, {"n", 20}, {"k", 2000 * scale}}),
        with(problem("trmm", "s"), {{"m", 40 * scale}, {"n", 30}}),
        with(problem("trsm", "s"), {{"m", 130 * scale}, {"n", 5}}),
        with(problem("trsm", "d"), {{"m", 130 * scale}, {"n", 40}}),
        with(problem("axpy_batched", "s"), {{"n", 10}, {"batch_count", 2}})}) {
    p.device_mode = true;
    trials.emplace_back(p);
  }
  return trials;
}

void expect_all_verified(std::list<Trial>& trials) {
  for (Trial& trial : trials) expect_verified(trial, rocblas_status_success);
}

std::vector<DeviceMemory> fill_device(size_t bytes_left) {
  std::vector<DeviceMemory> taken;
  for (size_t bytes = size_t{1} << 32; bytes >= size_t{1} << 20; bytes /= 2) {
    for (void* memory = nullptr; free_device_memory() >= bytes_left + bytes && hipMalloc(&memory, bytes) == hipSuccess;)
      taken.emplace_back(static_cast<std::byte*>(memory));
  }
  static_cast<void>(hipGetLastError());
  return taken;
}

bool becomes_free(size_t bytes) {
  for (int attempt = 0; attempt < 500 && free_device_memory() < bytes; ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return free_device_memory() >= bytes;
}

}  // namespace rook::client
