// Where operands lie: beside unmapped pages, at offsets past 2^32, and in batches longer than any grid.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

// Device memory of an exact size. On `host` it is address space, in which only opened pages exist.
class Region {
 public:
  Region(int64_t bytes, bool at_end) {
    if (on_gpu()) {
      device_ = allocate(bytes);
      data = device_.get();
      return;
    }
    length_ = ((bytes + page_ - 1) / page_ + 2) * page_;
    void* mapping = mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) fail("There is no address space for ", bytes, " bytes");
    mapping_ = static_cast<std::byte*>(mapping);
    data = mapping_ + (at_end ? length_ - page_ - bytes : page_);
  }
  explicit Region(std::byte* borrowed) : data(borrowed) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (mapping_ != nullptr) munmap(mapping_, length_);
  }

  std::byte* open(int64_t at, int64_t bytes) {
    if (mapping_ != nullptr) {
      const int64_t ahead = (data - mapping_ + at) % page_;
      if (mprotect(data + at - ahead, ahead + bytes, PROT_READ | PROT_WRITE) != 0) fail("Cannot map a page");
    }
    return data + at;
  }

  std::byte* data = nullptr;

 private:
  int64_t page_ = sysconf(_SC_PAGESIZE), length_ = 0;
  std::byte* mapping_ = nullptr;
  DeviceMemory device_;
};

// Bytes that are adjacent in two layouts of one operand.
struct Piece {
  int64_t from, to, bytes;
};

// All that a caller must provide: each element of a vector, and each whole column of a matrix.
std::vector<Piece> pieces(const Layout& from, const Layout& to) {
  const Shape& shape = from.shape;
  const int64_t size = from.type->size;
  std::vector<Piece> all;
  const auto add = [&](Piece next) {
    const bool follows =
        !all.empty() && next.from == all.back().from + all.back().bytes && next.to == all.back().to + all.back().bytes;
    if (follows) all.back().bytes += next.bytes;
    if (!follows) all.push_back(next);
  };
  const bool is_vector = shape.storage == Storage::vector, is_packed = shape.storage == Storage::packed;
  const int64_t count = is_vector ? shape.rows : is_packed ? 1 : shape.columns;
  const int64_t length = is_vector ? 1 : is_packed ? std::llround(shape.footprint(1)) : shape.least_leading_dimension();
  for (int64_t member = 0; member < from.members; ++member) {
    const auto at = [&](const Layout& layout, int64_t i) {
      return (layout.start(member) + (i * std::abs(layout.step))) * size;
    };
    for (int64_t i = 0; i < count; ++i) add({at(from, i), at(to, i), length * size});
  }
  return all;
}

// The lowest address of an operand of the call.
std::byte* memory_of(Call call, const Layout& operand) {
  std::byte* first = call[operand.parameter->name];
  if (operand.by_pointer_array) copy_bytes(static_cast<void*>(&first), first, sizeof first);
  return first - (operand.start(0) * operand.type->size);
}

// The argument that stands for an operand.
void* argument_for(const Layout& operand, std::byte* memory, std::list<Region>& regions, bool at_end) {
  if (!operand.by_pointer_array) return memory + (operand.start(0) * operand.type->size);
  const std::vector<std::byte*> pointers = operand.pointer_array(memory);
  const auto bytes = static_cast<int64_t>(pointers.size() * sizeof(void*));
  copy_bytes(regions.emplace_back(bytes, at_end).open(0, bytes), static_cast<const void*>(pointers.data()), bytes);
  return regions.back().data;
}

// Calls place(old layout, old memory, new layout), which returns the new memory, for each operand on the device.
Call rebound(const Trial& trial, const Problem& moved, std::list<Region>& regions, bool at_end, const auto& place) {
  const std::vector<Layout> before = layouts(trial.problem), after = layouts(moved);
  PerSlot<void*> pointers;
  for (size_t at = 0; at < before.size(); ++at) {
    const Layout& old = before[at];
    if (old.shape.overwrites) {
      pointers[old.slot] = pointers[*old.shape.overwrites];
    } else if (old.on_host) {
      pointers[old.slot] = trial.call()[old.parameter->name];
    } else {
      pointers[old.slot] =
          argument_for(after[at], place(old, memory_of(trial.call(), old), after[at]), regions, at_end);
    }
  }
  return bind(moved, pointers);
}

double largest_span(const Problem& problem) {
  double bytes = 0;
  for (const Layout& operand : layouts(problem)) bytes = std::max(bytes, operand.bytes());
  return bytes;
}

// `large` is memory for the one operand that has over 256 MB, if any.
rocblas_status run_elsewhere(const Handle& handle, Trial& trial, const Problem& moved, bool at_end,
                             std::byte* large = nullptr) {
  std::list<Region> regions;
  std::vector<std::function<void()>> returns;
  const Call call =
      rebound(trial, moved, regions, at_end, [&](const Layout& from, std::byte* memory, const Layout& to) {
        const std::vector<Piece> all = pieces(from, to);
        int64_t bytes = 0;
        for (const Piece& piece : all) bytes = std::max(bytes, piece.to + piece.bytes);
        Region& region =
            large != nullptr && bytes > 1 << 28 ? regions.emplace_back(large) : regions.emplace_back(bytes, at_end);
        for (const Piece& piece : all) queue_copy(region.open(piece.to, piece.bytes), memory + piece.from, piece.bytes);
        returns.emplace_back([=, &region] {
          for (const Piece& piece : all) queue_copy(memory + piece.from, region.data + piece.to, piece.bytes);
        });
        return region.data;
      });
  handle.set_device_mode(moved.device_mode);
  const rocblas_status status = call(handle);
  for (const auto& copy_back : returns) copy_back();
  return status;
}

Problem spread_out(Problem problem, double room, Random& random) {
  std::vector<Layout> operands = layouts(problem);
  std::erase_if(operands, [](const Layout& each) {
    return each.on_host || each.slot >= Slot::alpha || each.shape.overwrites || each.parameter->kind == Kind::blocks;
  });
  if (operands.empty()) return problem;
  if (on_gpu()) operands = {random.pick(operands)};
  for (const Layout& operand : operands) {
    const bool has_step = operand.parameter->kind == Kind::vector || operand.parameter->kind == Kind::matrix;
    const bool by_stride = problem.function->form == Form::strided_batched && (!has_step || random.one_in(3));
    if (!has_step && !by_stride) continue;
    const bool is_wide = by_stride || problem.function->wide;
    Problem far = problem;
    // The remainder is kept, and with it the alignment.
    for (int64_t distance = int64_t{1} << (is_wide ? random.between(30, 33) : 30); distance >= 256; distance /= 2) {
      far = problem;
      int64_t& changed = (by_stride ? far.stride : far.step)[operand.slot];
      changed += changed < 0 ? -distance : distance;
      far.fit();
      if (largest_span(far) <= room) break;
    }
    problem = far;
  }
  return problem;
}

}  // namespace

void expect_right_beside_holes(const Handle& handle, Trial& trial, bool at_end) {
  expect_verified(trial, run_elsewhere(handle, trial, trial.problem, at_end), "Beside holes: ");
}

void expect_right_within_bounds(const Handle& handle, const Problem& problem) {
  Trial trial(problem);
  if (!expect_right(handle, trial)) return;
  trial.reset();
  expect_right_beside_holes(handle, trial, true);
}

void expect_right_far_apart(const Handle& handle, Trial& trial, Random& random, Arena& arena) {
  static const double room = on_gpu() ? std::min(0x1p35, as_double(free_device_memory()) / 2) : 0x1p40;
  std::byte* const large = on_gpu() ? arena.take(room) : nullptr;
  const Problem far = spread_out(trial.problem, room, random);
  const rocblas_status status = run_elsewhere(handle, trial, far, false, large);
  expect_verified(trial, status, concat("Moved to the places of ", far.command(), ": "));
}

void test_unmapped_neighbours(std::string_view family) {
  const Handle handle;
  const std::vector<Problem> all = variants(family);
  Random random = seeded(concat(family, " beside a hole"));
  for (int64_t done = 0; done < 40 * effort() && !too_many_failures(); ++done) {
    const Problem& variant = random.pick(all);
    const int64_t limit = std::min<int64_t>(size_limit(variant.routine(), random), on_gpu() ? 100 : 3000);
    Trial trial(random_problem(variant, random, limit, false));
    expect_right_beside_holes(handle, trial, !random.one_in(4));
  }
}

// The kernels that the small random problems above seldom or never reach.
TEST(Placement, LargeProblemsBesideUnmappedPages) {
  const int64_t scale = large_sizes() ? 10 : 1;
  const Handle handle;
  const auto test = [&](const char* family, Numbers numbers) {
    for (const Problem& variant : one_of_each_type(family)) expect_right_within_bounds(handle, with(variant, numbers));
  };
  for (const auto trans : {rocblas_operation_none, rocblas_operation_transpose}) {
    test("gemv", {{"trans", trans}, {"m", 301 * scale}, {"n", 35}});
    test("geam", {{"transa", trans}, {"m", 75}, {"n", 131}});
  }
  test("dot", {{"n", 10001 * scale}});
  test("tbmv", {{"n", 701}, {"k", 5}});
  for (const char* family : {"trmv", "trsv"}) test(family, {{"n", 501 + (40 * scale)}});
  test("symm", {{"m", 131}, {"n", 101 * scale}});
  test("trmm", {{"m", 90 * scale}, {"n", 110 * scale}});
  test("trsm", {{"m", 131}, {"n", 101 * scale}});
  for (const int64_t order : {7, 16}) test("trsm", {{"m", order}, {"n", 2201 * scale}});
  for (const char* type : {"s", "c"})
    expect_right_within_bounds(fma_handle(), with(problem("trsm", type), {{"m", 131}, {"n", 41}}));
}

void test_far_offsets(std::string_view family) {
  const Handle handle;
  std::vector<Problem> all = variants(family);
  if (on_gpu()) {  // larger elements leave no room for 2^32 of them
    const int64_t least = std::ranges::min(all, {}, [](const Problem& p) { return p.types[0]->size; }).types[0]->size;
    std::erase_if(all, [&](const Problem& p) { return p.types[0]->size > std::max<int64_t>(least, 4); });
  }
  Arena arena;
  Random random = seeded(concat(family, " far apart"));
  for (int64_t done = 0; done < (on_gpu() ? 3 : 20) * effort() && !too_many_failures(); ++done) {
    const Problem& variant = random.pick(all);
    Trial trial(random_problem(variant, random, std::min<int64_t>(size_limit(variant.routine(), random), 300), false));
    expect_right_far_apart(handle, trial, random, arena);
  }
}

// The long batch repeats the members of a short one. Some of its repeats then take that one's place, and are checked.
void test_many_members(std::string_view family) {
  constexpr int64_t period = 3;
  const Handle handle;
  Random random = seeded(concat(family, " many times"));
  for (const Form form : {Form::batched, Form::strided_batched}) {
    std::vector<Problem> all = variants(family);
    std::erase_if(all, [&](const Problem& variant) { return variant.function->form != form; });
    if (all.empty()) continue;
    Problem p = random.pick(all);
    p.alpha = 2;
    p.beta = 3;
    p.device_mode = true;
    Trial trial(with(p, {{"m", 2}, {"n", 2}, {"k", 1}, {"kl", 1}, {"batch_count", period}}));
    const int64_t limit = large_sizes() && form == Form::strided_batched ? 1 << 24 : 1 << 16;
    const int64_t periods = (limit / period) + 2;
    std::list<Region> regions;
    std::vector<DeviceMemory> memories;
    std::vector<std::function<void(int64_t)>> returns;
    const Problem many = with(trial.problem, {{"batch_count", periods * period}});
    const Call call = rebound(trial, many, regions, false, [&](const Layout& few, std::byte* memory, const Layout&) {
      if (few.parameter->kind == Kind::scalar) return memory;
      const int64_t bytes = period * std::abs(few.stride) * few.type->size;
      const auto used = static_cast<size_t>(few.bytes());
      std::byte* copies = memories.emplace_back(allocate(periods * bytes)).get();
      copy_bytes(copies, memory, used);
      repeat(copies, bytes, periods * bytes);
      returns.emplace_back([=](int64_t index) { copy_bytes(memory, copies + (index * bytes), used); });
      return copies;
    });
    handle.set_device_mode(true);
    const rocblas_status status = call(handle);
    for (const int64_t index :
         {int64_t{0}, int64_t{65535} / period, random.between(0, periods - 1), periods - 2, periods - 1}) {
      for (const auto& copy_back : returns) copy_back(index);
      if (!expect_verified(trial, status, concat("As repeat ", index, " of ", periods, " in one batch: "))) break;
    }
  }
}

}  // namespace rook::client
