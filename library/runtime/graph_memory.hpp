// The memory of captured calls. A graph may be replayed on any stream, beside the handle's other work and after its
// end, so it has memory of its own. A user object tells when the graph, its copies and its instances are all gone.
#pragma once

#include <memory>

#include "runtime/scratch.hpp"

namespace rook {

// What the calls of one handle on one stream of one capture share, since they run one after another.
struct GraphMemory {
  ScratchSlot scratch;
  Arena arena;
};

// One handle's part in the memory of all graphs.
class GraphMemories : Immovable {
 public:
  explicit GraphMemories(const Chip& chip) : chip_(chip) {}
  ~GraphMemories();

  // For the capture that is under way on the stream.
  std::shared_ptr<GraphMemory> of_capture(hipStream_t stream);

 private:
  const Chip& chip_;
  bool is_used_ = false;
};

}  // namespace rook
