// What the planner knows of the GEMM kernels, and what it tells them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/gemm/schedule.hpp"

namespace rook {

// The Hopper loop cannot split extreme values, nor read misaligned members of a pointer array. The kernel before it
// raises this flag when it meets one; the loop then does nothing, and a staged one behind it runs and lowers the flag.
struct Fallback {
  unsigned raised;
  Arrivals arrivals;
};

// One launch.
struct Job {
  Product product;
  Schedule schedule;
  int team;                // direct loop: waves that share a piece. Hopper loop: blocks that share a tile of b.
  Fallback* fallback;      // if set, the Hopper loop runs only while it is lowered and the staged one only while raised
  std::byte* member_maps;  // room for the Hopper loop to map pointer arrays
};

inline constexpr Size map_bytes_of_member = 512;

enum class Loop : std::uint8_t {
  elementwise,  // a thread for each result
  direct,       // a wave for each tile, reading its operands straight from memory
  streaming,    // the same, with a wave taking one tile of many members
  staged,       // a block for each tile, through shared memory
  hopper,       // a block for each multiprocessor, fed by the tensor memory accelerator (TMA)
};

// A kernel with its tile.
struct Method {
  Loop loop;
  const char* instruction;
  Type input;
  int rows, columns, step;
  int waves;  // in a block, that hold sums
  int wave_width;
  int resident_blocks;
  int sum_bytes;
  Size shared_bytes;
  double (*rate)(Family);
  void (*run)(Queue&, const Job&);
  int height = 1;                // rows that a lane reads and writes in one access
  bool reads_structure = false;  // without a copy; it then takes no other product
  bool reads_mn_major = true;    // without a copy
  bool splits = false;           // single precision into three bfloat16 parts
  std::string name;

  bool is_fma() const { return std::string_view(instruction) == "fma"; }
  bool has_wave_tiles() const { return loop == Loop::direct || loop == Loop::streaming; }
};

using Methods = std::vector<Method>;

void add_elementwise_methods(Methods& methods);
void add_direct_methods(Methods& methods);
void add_structured_methods(Methods& methods);
void add_streaming_methods(Methods& methods);
void add_staged_fma_methods(Methods& methods);
void add_staged_matrix_methods(Methods& methods);
void add_hopper_narrow_methods(Methods& methods);
void add_hopper_wide_methods(Methods& methods);
void add_gcn_methods(Methods& methods);
void add_cdna_methods(Methods& methods);
void add_rdna_methods(Methods& methods);

// Whether the tensor memory accelerator can address the matrices, if the pointers of an array are aligned.
inline bool is_mappable(const Operand& matrix, Size batch_count) {
  const Size size = bytes_of(matrix.type), stride = batch_count > 1 && !matrix.indirect ? matrix.stride : 0;
  const auto data = static_cast<Size>(matrix.indirect ? 0 : reinterpret_cast<std::uintptr_t>(matrix.data));
  return (matrix.step | stride) >> 36 == 0 &&
         ((data + matrix.offset * size) | matrix.step * size | stride * size) % 16 == 0;
}

// A factor that a loop cannot read in place is first copied into a k-major one, with its structure filled in.
enum class Copy : std::uint8_t {
  plain,
  widened,  // from single to double precision
  split,    // into three bfloat16 parts, in the layout of pack.hip
};

// Rows are padded to whole steps of 128 bytes of the source.
inline Size copy_pitch(Type source, Size k) { return round_up(k, 128 / bytes_of(source)); }

inline Size copy_bytes(Type source, Copy copy, bool is_b, Size rows, Size k, Size batch_count) {
  const int halves = copy == Copy::plain ? 2 : copy == Copy::widened ? 4 : is_b && is_complex_type(source) ? 6 : 3;
  return round_up(rows * copy_pitch(source, k) * bytes_of(source) / 2 * halves * batch_count, 1024);
}

// Copies each factor whose destination is not null. A plain copy with a `fallback` is made only while that is raised.
void pack(Queue& queue, const Product& product, Copy copy, std::byte* a, std::byte* b, Fallback* fallback);

// No loop multiplies a zero that lies farther than this from a triangular factor's diagonal: a tile's side and a step.
inline constexpr int farthest_zero = 256 + 64;

// Takes from d the NaNs that those zeros have made.
void repair_nans(Queue& queue, const Product& product);

}  // namespace rook
