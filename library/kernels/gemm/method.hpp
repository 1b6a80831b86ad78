// What the planner knows of the GEMM kernels, and what it tells them.
#pragma once

#include <string>
#include <vector>

#include "kernels/gemm/schedule.hpp"

namespace rook {

// Single precision on the 16-bit matrix cores is exact enough only for moderate values. Packing raises this flag when
// it meets another; the split kernel then does nothing, and the FMA kernel behind it runs and lowers the flag.
struct Fallback {
  unsigned raised;
  unsigned arrivals;
};

// One launch.
struct Job {
  Product product;
  Schedule schedule;
  int team;            // direct loop: waves that share a piece. Hopper loop: blocks that share a tile of b.
  Fallback* fallback;  // if set, the split kernel runs only while it is lowered and the staged one only while raised
};

// Where the Hopper loop's copies of the factors go. Null for one that is read in place.
struct Copies {
  std::byte* a;
  std::byte* b;
};

enum class Loop : std::uint8_t {
  elementwise,  // a thread for each result
  direct,       // a wave for each tile, reading its operands straight from memory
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
  void (*run)(Queue&, const Job&, const Copies&);
  bool reads_mn_major = true;  // without a copy
  bool splits = false;         // single precision into three bfloat16 parts
  std::string name;
};

using Methods = std::vector<Method>;

void add_elementwise_methods(Methods& methods);
void add_direct_methods(Methods& methods);
void add_staged_fma_methods(Methods& methods);
void add_staged_matrix_methods(Methods& methods);
void add_hopper_narrow_methods(Methods& methods);
void add_hopper_wide_methods(Methods& methods);

// Whether the tensor memory accelerator can address the matrices.
inline bool is_mappable(const Operand& matrix, Size batch_count) {
  const Size size = bytes_of(matrix.type), stride = batch_count > 1 ? matrix.stride : 0;
  const auto first = static_cast<Size>(reinterpret_cast<std::uintptr_t>(matrix.data)) + matrix.offset * size;
  return !matrix.indirect && (matrix.step | stride) >> 36 == 0 &&
         (first | matrix.step * size | stride * size) % 16 == 0;
}

// A copy is k-major, with rows padded to whole steps of 128 bytes. A split one holds three parts for each real number,
// and a complex b is doubled (pack.hip).
inline Size copy_bytes(Type type, bool splits, bool is_b, Size rows, Size k, Size batch_count) {
  const Size plain = rows * round_up(k * bytes_of(type), 128) * batch_count;
  return round_up(!splits ? plain : plain * 3 / 2 * (is_b && is_complex_type(type) ? 2 : 1), 1024);
}

void pack(Queue& queue, const Job& job, const Copies& copies);

}  // namespace rook
