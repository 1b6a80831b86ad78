// Seeded properties of the schedules.
#include "kernels/gemm/schedule/schedule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

namespace rook {
namespace {

struct Drawn {
  ProblemShape shape{};
  TileShape tile{};
  int at_once = 1, chiplets = 1;
  KSplit split;
  StreamKSchedule schedule;

  explicit Drawn(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
    const auto fill = [&] { return between(0, 1) == 0 ? rocblas_fill_lower : rocblas_fill_upper; };
    tile = {8 * between(1, 4), 8 * between(1, 4), 4 * between(1, 3)};
    shape = {{between(1, 200), between(1, 200), between(1, 300), between(1, 3)}, rocblas_fill_full};
    switch (between(0, 4)) {
      case 0: shape.n = shape.m, shape.written = fill(); break;
      case 1: shape.a_nonzero = {fill(), between(-40, 40)}; break;
      case 2: shape.b_nonzero = {fill(), between(-40, 40)}; break;
      default: break;
    }
    chiplets = between(0, 1) == 0 ? 1 : between(2, 8);
    at_once = chiplets * between(1, 12);
    const TileGrid grid(shape, tile);
    const Size tiles = grid.down * grid.across * shape.batch_count, steps = divide_up(shape.k, tile.k);
    const Size last_round = (tiles - 1) % at_once + 1;
    if (const int kind = between(0, 2); kind == 1) {
      split = KSplit::split_k(last_round, steps, between(1, 40));
    } else if (kind == 2) {
      split = KSplit::stream_k(last_round, steps, at_once);
    }
    schedule = {{shape, tile, between(1, 100)}, tiles, steps, split, chiplets};
  }

  // Whether any result of the tile has a term in that step.
  [[nodiscard]] bool needs(Size row, Size column, Size step) const {
    const auto meets = [](const Triangle& triangle, Size top, Size bottom, Size left, Size right) {
      return triangle.is_full() || triangle.depth_of(bottom - 1, left) >= 0 || triangle.depth_of(top, right - 1) >= 0;
    };
    const Size bottom = lesser(row + tile.m, shape.m), right = lesser(column + tile.n, shape.n);
    const Size k = step * tile.k, k_end = lesser(k + tile.k, shape.k);
    return meets({shape.written}, row, bottom, column, right) && meets(shape.a_nonzero, row, bottom, k, k_end) &&
           meets(shape.b_nonzero, column, right, k, k_end);
  }
};

using TilePlace = std::array<Size, 3>;  // member, row and column

void expect_covered_once(const Drawn& drawn, const std::vector<WorkItem>& items) {
  std::map<TilePlace, std::vector<WorkItem>> by_tile;
  std::set<int> slots;
  for (const WorkItem& item : items) {
    if (item.splits == 0) {
      ASSERT_EQ(item.first_step, item.end_step);
      continue;
    }
    by_tile[{item.member, item.row, item.column}].push_back(item);
    ASSERT_LT(item.member, drawn.shape.batch_count);
    ASSERT_LE(item.splits, drawn.split.most_splits);
    if (item.splits == 1) continue;
    ASSERT_LT(item.split_tile, drawn.split.tiles);
    ASSERT_LT(item.first_slot + item.split, drawn.split.slots());
    ASSERT_TRUE(slots.insert(item.first_slot + item.split).second) << "Two partial sums share a slot";
  }
  for (const auto& [place, peers] : by_tile) {
    std::set<int> splits;
    for (const WorkItem& item : peers) {
      ASSERT_EQ(item.splits, std::ssize(peers)) << "The fix-up would wait for ever, or end too soon";
      ASSERT_TRUE(item.split >= 0 && item.split < item.splits && splits.insert(item.split).second);
      ASSERT_TRUE(item.first_slot == peers[0].first_slot && item.split_tile == peers[0].split_tile);
    }
  }
  for (Size member = 0; member < drawn.shape.batch_count; ++member) {
    for (Size row = 0; row < drawn.shape.m; row += drawn.tile.m) {
      for (Size column = 0; column < drawn.shape.n; column += drawn.tile.n) {
        const std::vector<WorkItem>& peers = by_tile[{member, row, column}];
        ASSERT_TRUE(!peers.empty() || drawn.shape.written != rocblas_fill_full) << "A tile is never stored";
        for (Size step = 0; step < drawn.schedule.tile_steps; ++step) {
          const auto has_step = [&](const WorkItem& item) { return item.first_step <= step && step < item.end_step; };
          const auto visits = std::ranges::count_if(peers, has_step);
          ASSERT_TRUE(visits == 1 || (visits == 0 && !drawn.needs(row, column, step)))
              << visits << " visits of step " << step << " of the tile at " << row << ", " << column;
        }
      }
    }
  }
}

std::vector<WorkItem> items_of(const StreamKSchedule& schedule, int worker, int running) {
  std::vector<WorkItem> items;
  schedule.for_each_item(worker, running, schedule.items, [&](Size index) { items.push_back(schedule.at(index)); });
  return items;
}

TEST(Schedule, VisitsEachTileAndStepExactlyOnce) {
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Drawn drawn(seed);
    const auto all_workers = static_cast<int>(drawn.schedule.workers);
    for (const int running : {all_workers, lesser(all_workers, drawn.at_once)}) {
      std::vector<WorkItem> items;
      for (int worker = 0; worker < running; ++worker)
        std::ranges::copy(items_of(drawn.schedule, worker, running), std::back_inserter(items));
      expect_covered_once(drawn, items);
    }
    if (drawn.split.is_stream_k) continue;
    const SplitKSchedule& simpler = drawn.schedule;
    std::vector<WorkItem> items(simpler.items);
    for (Size index = 0; index < simpler.items; ++index) items[index] = simpler[index];
    expect_covered_once(drawn, items);
  }
}

TEST(Schedule, StreamKGivesNoWorkerMoreThanAnEvenShare) {
  for (unsigned seed = 0; seed < 3000; ++seed) {
    const Drawn drawn(seed);
    if (!drawn.split.is_stream_k) continue;
    const Size all_steps = (drawn.schedule.whole_tiles + drawn.split.tiles) * drawn.schedule.tile_steps;
    for (int worker = 0; worker < drawn.at_once; ++worker) {
      Size steps = 0;
      for (const WorkItem& item : items_of(drawn.schedule, worker, drawn.at_once))
        steps += item.end_step - item.first_step;
      ASSERT_LE(steps, divide_up(all_steps, drawn.at_once)) << "Seed " << seed;
    }
  }
}

TEST(Schedule, AChipletsFirstTilesFormANearSquare) {
  constexpr int chiplets = 8, on_chiplet = 36;
  const ProblemShape shape{{48 * 256, 48 * 256, 64, 1}, rocblas_fill_full};
  const StreamKSchedule schedule({shape, {256, 256, 64}, 6 * 256}, Size{48} * 48, 1, {}, chiplets);
  for (int chiplet = 0; chiplet < chiplets; ++chiplet) {
    std::set<Size> rows, columns;
    for (int turn = 0; turn < on_chiplet; ++turn) {
      rows.insert(schedule.at(turn * chiplets + chiplet).row);
      columns.insert(schedule.at(turn * chiplets + chiplet).column);
    }
    EXPECT_EQ(rows.size() + columns.size(), 12);
  }
}

}  // namespace
}  // namespace rook
