// Graphs, their instances and their user objects. Nodes run in the order in which they were added.
#include <algorithm>
#include <list>
#include <utility>
#include <vector>

#include "host/runtime.hpp"

using namespace minihip;

// NOLINTBEGIN(readability-identifier-naming): HIP chose these names.
struct hipUserObject {
  void* data;
  hipHostFn_t destroy;
  size_t references;
  hipUserObject* next_released = nullptr;
};

struct hipGraphNode {
  hipGraphNodeType type;
  std::function<void()> work;
};

struct ihipGraph {
  std::list<hipGraphNode> nodes;
  std::vector<hipUserObject_t> objects;  // once for each reference

  [[nodiscard]] bool allocates() const {
    return std::ranges::any_of(nodes, [](const hipGraphNode& node) { return node.type >= hipGraphNodeTypeMemAlloc; });
  }
};

struct hipGraphExec {
  std::function<void()> work;
  std::vector<hipGraphNodeType> types;
  std::vector<hipUserObject_t> objects;
  hipGraph_t sole_instance_of;  // if that allocates
};
// NOLINTEND(readability-identifier-naming)

namespace {

// All of these need the tables' lock.

thread_local hipUserObject* released_objects = nullptr;

template <class T> T& checked(T* handle) { return valid(handle, hipErrorInvalidValue); }

void retain(const std::vector<hipUserObject_t>& objects) {
  for (hipUserObject_t object : objects) ++object->references;
}

void release(hipUserObject_t object) {
  if (--object->references > 0) return;
  hipUserObject* last = live<hipUserObject>().extract(object).mapped().release();
  last->next_released = std::exchange(released_objects, last);
}

template <class T> void destroy(T* holder) {
  std::ranges::for_each(checked(holder).objects, release);
  live<T>().erase(holder);
}

std::function<void()> work_of(const ihipGraph& graph) {
  return [nodes = std::make_shared<const std::list<hipGraphNode>>(graph.nodes)] {
    for (const hipGraphNode& node : *nodes) node.work();
  };
}

std::vector<hipGraphNodeType> types_of(const ihipGraph& graph) {
  std::vector<hipGraphNodeType> types;
  for (const hipGraphNode& node : graph.nodes) types.push_back(node.type);
  return types;
}

hipGraphExecUpdateResult compare(const hipGraphExec& instance, const ihipGraph& graph) {
  if (instance.types.size() != graph.nodes.size()) return hipGraphExecUpdateErrorTopologyChanged;
  if (instance.types != types_of(graph)) return hipGraphExecUpdateErrorNodeTypeChanged;
  return graph.allocates() ? hipGraphExecUpdateErrorNotSupported : hipGraphExecUpdateSuccess;
}

}  // namespace

void minihip::destroy_released_objects() {
  while (released_objects != nullptr) {
    const std::unique_ptr<hipUserObject> object(std::exchange(released_objects, released_objects->next_released));
    in_user_object_destructor = true;
    object->destroy(object->data);
    in_user_object_destructor = false;
  }
}

hipGraph_t minihip::new_graph() {
  hipGraph_t graph = nullptr;
  create(&graph, {});
  return graph;
}

void minihip::add_node(hipGraph_t graph, hipGraphNodeType type, std::function<void()> work) {
  checked(graph).nodes.push_back({type, std::move(work)});
}

void minihip::destroy_graph(hipGraph_t graph) { destroy(graph); }

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned flags) {
  return locked([&] {
    require(flags == 0);
    create(graph, {});
  });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t original) {
  return locked([&] {
    require(!checked(original).allocates(), hipErrorNotSupported);
    create(clone, *original);
    retain(original->objects);
  });
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                     size_t dependency_count, hipGraph_t child) {
  return locked([&] {
    require(node && graph != child && (dependencies || dependency_count == 0));
    require(!checked(child).allocates(), hipErrorNotSupported);
    add_node(graph, hipGraphNodeTypeGraph, work_of(*child));
    graph->objects.insert(graph->objects.end(), child->objects.begin(), child->objects.end());
    retain(child->objects);
    *node = &graph->nodes.back();
  });
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return locked([&] {
    require(count);
    size_t given = 0;
    for (hipGraphNode& node : checked(graph).nodes) {
      if (nodes && given == *count) break;
      if (nodes) nodes[given] = &node;
      ++given;
    }
    *count = given;
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return locked([&] {
    require(node && type);
    *type = node->type;
  });
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* executable, hipGraph_t graph, unsigned long long /*flags*/) {
  return locked([&] {
    const bool allocates = checked(graph).allocates();
    for (const auto& [handle, other] : live<hipGraphExec>()) {
      require(!allocates || other->sole_instance_of != graph, hipErrorNotSupported);
    }
    create(executable, {work_of(*graph), types_of(*graph), graph->objects, allocates ? graph : nullptr});
    retain(graph->objects);
  });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* error_node,
                              hipGraphExecUpdateResult* result) {
  return locked([&] {
    require(error_node && result);
    *error_node = nullptr;
    *result = compare(checked(executable), checked(graph));
    require(*result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
    executable->work = work_of(*graph);
    if (poses_as_amd()) return;  // ROCm leaves an instance the objects that it was made with
    const std::vector<hipUserObject_t> old = std::exchange(executable->objects, graph->objects);
    retain(graph->objects);
    std::ranges::for_each(old, release);
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t executable, hipStream_t stream) {
  return guarded([&] {
    auto lock = lock_tables();
    std::function<void()> work = checked(executable).work;
    lock.unlock();
    submit(stream, hipGraphNodeTypeGraph, std::move(work));
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return locked([&] { destroy(graph); });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t executable) {
  return locked([&] { destroy(executable); });
}

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned references,
                               unsigned flags) {
  return locked([&] {
    require(destroy && references > 0 && flags == hipUserObjectNoDestructorSync);
    create(object, {data, destroy, references});
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned count) {
  return locked([&] {
    require(count > 0);
    checked(object).references += count;
  });
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned count) {
  return locked([&] {
    require(count > 0 && count <= checked(object).references);
    object->references -= count - 1;
    release(object);
  });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned count, unsigned flags) {
  return locked([&] {
    const bool moves = flags == hipGraphUserObjectMove;
    require(count > 0 && (moves || flags == 0) && (count <= checked(object).references || !moves));
    checked(graph).objects.insert(graph->objects.end(), count, object);
    if (!moves) object->references += count;
  });
}
