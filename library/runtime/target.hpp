// What a folder of targets/ hands to the portable code: its tuning, and its trsm kernel.
#pragma once

#include <utility>

#include "arch/family.hpp"

namespace rook {

// Times are in clocks of one multiprocessor, and bytes are for one such clock. "Busy" time keeps other work items out
// of the multiprocessor; latency is time that they can use.
struct MainloopCosts {
  double fma_share = 1, widened_share = 1, matrix_share = 1;  // of the instruction's rate, that the mainloop reaches
  double load_bytes;                                          // from the cache
  double narrow_load;                                         // for each load that is not as wide as it might be
  double step_busy, step_latency;
  double store_bytes;
  double store_slot;  // for 32 accumulators, stored or not
  double item_busy, item_latency;
  double launch;
};

// A family names the fields in which it differs. The default costs are a least-squares fit to the times of all listed
// plans of 380 products on an H200. The default thresholds come from timing both sides of each on an H100 or H200.
struct Tuning {
  // clang-format off
  MainloopCosts elementwise{.fma_share = 0.52, .load_bytes = 96, .narrow_load = 0.1, .step_busy = 0.4, .step_latency = 570,
      .store_bytes = 28, .store_slot = 0.1, .item_busy = 0.7, .item_latency = 2000, .launch = 3100};
  MainloopCosts direct{.fma_share = 0.32, .matrix_share = 0.74, .load_bytes = 63, .narrow_load = 3.2, .step_busy = 8.5,
      .step_latency = 790, .store_bytes = 25, .store_slot = 5.3, .item_busy = 49, .item_latency = 1360, .launch = 4300};
  MainloopCosts streaming{.widened_share = 0.83, .matrix_share = 0.67, .load_bytes = 52, .narrow_load = 3.9, .step_busy = 14,
      .step_latency = 510, .store_bytes = 230, .store_slot = 3.6, .item_busy = 49, .item_latency = 200, .launch = 6000};
  MainloopCosts staged{.fma_share = 0.85, .matrix_share = 0.88, .load_bytes = 30, .narrow_load = 4.2, .step_busy = 63,
      .step_latency = 1490, .store_bytes = 15, .store_slot = 6.4, .item_busy = 43, .item_latency = 3650, .launch = 3200};
  // clang-format on
  MainloopCosts own_mainloop{}, fma_mainloop{}, lds_mainloop{};  // those of targets/: the usual one, and AMD's others
  double memory_bytes = 17.5, cache_bytes = 300;
  double unshared_bytes = 24;  // that no other block loads at about the same time
  double pack_launch = 5000, packed_bytes = 7;
  double fixup_latency = 2400, fixup_bytes = 81, partial_bytes = 13.4;
  double k_wave_busy = 130, lone_wave_slowdown = 6.4;  // of the direct mainloop
  int band_rows = 2048;                                // of the tiles that run together

  // Levels 1 and 2. Counts of blocks and bytes are for each multiprocessor.
  int early_prefetch_bytes = 32 << 10;
  int last_cache_mib = 0;           // of the whole chip, behind the L2
  int most_unsplit_steps = 4;       // of a sum, since blocks take about as long to meet
  int reduce_by_waves_rounds = 32;  // from this many rounds of blocks on, a vector gets a wave
  int small_gemv_blocks = 2;        // up to here, a split sum's microsecond is felt
  int least_gemv_steps = 1;         // that a block should have, to repay its start and end
  int least_gemv_row_bits = 1;      // of the threads that read one column of a small matrix
  int strip_blocks = 6;             // that fill the chip
  int most_strip_turns = 8;         // that are faster than a launch to copy x
  int triangular_tiles_percent = 12, symmetric_tiles_percent = 100;  // from which such a product takes tiles

  // Triangular solves of level 3.
  int trsm_thread_blocks = 5;        // from here on, a thread for each vector hides its waits
  int trsm_least_leaf = 512;         // the order up to which one launch always serves; half of it if complex
  int trsm_leaf_entries = 24000;     // beyond that order, the most entries for one launch
  int trsm_full_round_percent = 85;  // of blocks, from which each walks a whole chain
  int trsv_least_order = 128, trsv_most_columns = 32, trsv_most_entries = 100000;  // for trsm column by column
};

// A record that adds itself to a list while the library loads, so that CMake's choice of folders decides what exists.
template <class Record> class Registered : public Record {
 public:
  explicit Registered(const Record& record) noexcept : Record(record), next(std::exchange(first, this)) {}

  static inline const Registered* first = nullptr;
  const Registered* next;
};

class Queue;
struct TriangularProblem;

struct Target {
  std::string_view families[4];  // that it serves, by name
  Tuning tuning;
  void (*trsm_block)(Queue&, const TriangularProblem&);  // a solve of any order, in one launch without workspace
};

const Target& target_of(const Family& family);

}  // namespace rook
