#include "bench/bench_operands.hpp"

#include <algorithm>

#include "common/random.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

constexpr double bytes_between_reuses = 200e6;
constexpr int64_t most_sets = 16;

// Each operand repeats a run of normal values. The lengths are distinct primes, so that columns and operands differ.
constexpr std::array<size_t, 6> periods{65521, 65519, 65497, 65479, 65449, 65447};

const std::vector<double>& normal_values() {
  static const std::vector<double> values = [] {
    Random random(1);
    std::vector<double> pool(periods[0] * periods.size());
    for (double& value : pool) value = random.normal();
    return pool;
  }();
  return values;
}

void copy_rows(void* to, int64_t to_pitch, const void* from, int64_t from_pitch, int64_t width, int64_t rows,
               hipMemcpyKind kind) {
  if (rows == 1 || std::max(to_pitch, from_pitch) > INT32_MAX) {
    for (int64_t row = 0; row < rows; ++row) {
      copy_bytes(static_cast<std::byte*>(to) + (row * to_pitch),
                 static_cast<const std::byte*>(from) + (row * from_pitch), width);
    }
  } else {
    check(hipMemcpy2D(to, to_pitch, from, from_pitch, width, rows, kind), "A copy");
  }
}

void fill_normal(std::byte* memory, const Layout& operand, double scale) {
  const Element& part = operand.type->real();
  const auto bytes = static_cast<size_t>(operand.bytes());
  const auto slot = static_cast<size_t>(operand.slot);
  const double* values = &normal_values()[slot * periods[0]];
  std::vector<std::byte> run(std::min(bytes, periods.at(slot) * part.size));
  for (size_t at = 0; at < run.size(); at += part.size) part.store(&run[at], *values++ * scale);
  copy_bytes(memory, run.data(), run.size());
  repeat(memory, run.size(), bytes);
}

// A triangular matrix is near the identity, so that thousands of calls in place neither overflow nor vanish.
void fill(std::byte* memory, const Layout& operand) {
  const Shape& shape = operand.shape;
  const int64_t size = operand.type->size;
  if (shape.structure != Structure::triangular) {
    fill_normal(memory, operand, operand.type->integer() ? 20 : 1);
    return;
  }
  fill_normal(memory, operand, 0.1 / as_double(std::max<int64_t>(1, shape.below + shape.above)));
  // Each copy sets evenly spaced elements: one member's diagonal, or one place on the diagonals of all members.
  const bool by_place = shape.storage == Storage::packed || operand.members > shape.rows;
  const int64_t run = by_place ? operand.members : shape.rows, copies = by_place ? shape.rows : operand.members;
  std::vector<std::byte> ones(run * size);
  for (int64_t i = 0; i < run; ++i) operand.type->store(&ones[i * size], 1);
  const DeviceMemory diagonal = upload(ones.data(), ones.size());
  const int64_t pitch =
      by_place ? std::abs(operand.stride) : shape.offset(1, 1, operand.step) - shape.offset(0, 0, operand.step);
  for (int64_t at = 0; at < copies; ++at) {
    const int64_t first = by_place ? shape.offset(at, at, operand.step) : operand.offset(at, 0, 0);
    copy_rows(memory + (first * size), pitch * size, diagonal.get(), size, size, pitch == 0 ? 1 : run,
              hipMemcpyDeviceToDevice);
  }
  check(hipDeviceSynchronize());
}

// All of a small output. Of a large one, runs spread over the whole, its end, and its last row and column.
void sample_into(std::vector<Value>& values, const std::byte* memory, const Layout& output) {
  const int64_t size = output.type->size;
  const auto gather = [&](int64_t first, int64_t runs, int64_t spacing, int64_t length) {
    std::vector<std::byte> bytes(runs * length * size);
    copy_rows(bytes.data(), length * size, memory + (first * size), spacing * size, length * size, runs,
              hipMemcpyDeviceToHost);
    for (size_t at = 0; at < bytes.size(); at += size) values.push_back(output.type->load(&bytes[at]));
  };
  const auto along = [&](int64_t first, int64_t count, int64_t spacing) {  // evenly, up to the last
    const int64_t skip = (count / 512) | 1;
    gather(first + ((count - 1) % skip * spacing), ((count - 1) / skip) + 1, skip * spacing, 1);
  };
  const int64_t elements = static_cast<int64_t>(output.bytes()) / size;
  if (elements <= 1 << 16) {
    if (elements > 0) gather(0, 1, 0, elements);
    return;
  }
  gather(0, 509, ((elements / 509) - 1) | 1, 64);
  gather(elements - 4096, 1, 0, 4096);
  const Shape& shape = output.shape;
  if (shape.storage != Storage::dense || shape.rows == 0 || shape.columns == 0) return;
  along(output.offset(output.members - 1, shape.rows - 1, 0), shape.columns, output.step);
  along(output.offset(output.members - 1, 0, shape.columns - 1), shape.rows, 1);
}

double stored_elements(const Layout& operand) {
  const Shape& shape = operand.shape;
  if (shape.storage == Storage::band) return product(shape.columns, shape.least_leading_dimension(), operand.members);
  return product(shape.rows, shape.structure == Structure::general ? 2 * shape.columns : shape.rows + 1,
                 operand.members) /
         2;
}

}  // namespace

BenchOperands::BenchOperands(const Problem& problem, Arena& arena) : problem_(problem), layouts_(layouts(problem)) {
  double bytes = 0;
  for (const Layout& operand : layouts_) {
    if (operand.parameter->kind == Kind::item)
      fail(problem.function->name, " is timed only without --peer and --cases");
    if (operand.on_host || operand.shape.overwrites) continue;
    offsets_[operand.slot] = static_cast<size_t>(std::min(bytes, 0x1p62));
    bytes += (std::floor(operand.bytes() / 512) + 1) * 512;
  }
  sets_ = static_cast<int64_t>(std::clamp(std::ceil(bytes_between_reuses / bytes), 1.0, as_double(most_sets)));
  base_ = arena.take(bytes * as_double(sets_ + 1));
  set_bytes_ = static_cast<size_t>(bytes);

  for (const Layout& operand : layouts_) {
    if (operand.on_host) on_host_[operand.slot].resize(static_cast<size_t>(operand.bytes()));
    if (operand.parameter->kind == Kind::scalar) {
      std::array<std::byte, sizeof(Value)> value{};
      operand.type->store(value.data(), operand.slot == Slot::alpha ? problem.alpha : problem.beta);
      copy_bytes(memory(operand, sets_), value.data(), operand.type->size);
    } else if (operand.parameter->is_result()) {
      const std::vector<std::byte> zeros(static_cast<size_t>(operand.bytes()));
      copy_bytes(memory(operand, sets_), zeros.data(), zeros.size());
    } else if (!operand.shape.overwrites) {
      fill(memory(operand, sets_), operand);
    }
  }
  for (int64_t set = 0; set < sets_; ++set) {
    copy_bytes(base_ + (set * set_bytes_), base_ + (sets_ * set_bytes_), set_bytes_);
    PerSlot<void*>& pointers = pointers_.emplace_back();
    for (const Layout& operand : layouts_) {
      if (const auto input = operand.shape.overwrites) {
        pointers[operand.slot] = pointers[*input];
      } else if (operand.by_pointer_array) {
        const auto members = operand.pointer_array(memory(operand, set));
        pointer_arrays_.push_back(upload(static_cast<const void*>(members.data()), members.size() * sizeof(void*)));
        pointers[operand.slot] = pointer_arrays_.back().get();
      } else {
        pointers[operand.slot] = memory(operand, set) + (operand.start(0) * operand.type->size);
      }
    }
  }
}

std::byte* BenchOperands::memory(const Layout& operand, int64_t set) const {
  if (operand.on_host) return on_host_[operand.slot].data();
  return base_ + (set * set_bytes_) + offsets_[operand.shape.overwrites.value_or(operand.slot)];
}

std::vector<Call> BenchOperands::calls(const Problem& problem) const {
  std::vector<Call> all;
  for (PerSlot<void*> pointers : pointers_) {
    if (pointers.d == nullptr) pointers.d = pointers.c;
    all.push_back(bind(problem, pointers));
  }
  return all;
}

void BenchOperands::restore(bool only_first_set) {
  check(hipDeviceSynchronize(), "The device");
  for (const Layout& operand : layouts_) {
    if (!operand.parameter->out) continue;
    if (operand.on_host) std::ranges::fill(on_host_[operand.slot], std::byte{});
    for (int64_t set = 0; !operand.on_host && set < (only_first_set ? 1 : sets_); ++set) {
      copy_bytes(memory(operand, set), memory(operand, sets_), static_cast<size_t>(operand.bytes()));
    }
  }
  check(hipDeviceSynchronize(), "The device");
}

double BenchOperands::bytes_moved() const {
  double bytes = 0;
  for (const Layout& operand : layouts_) {
    const int passes = (operand.shape.read ? 1 : 0) + (operand.parameter->out ? 1 : 0);
    bytes += product(passes, stored_elements(operand), operand.type->size);
  }
  return bytes;
}

std::vector<Value> BenchOperands::sample() const {
  check(hipDeviceSynchronize(), "The device");
  std::vector<Value> values;
  for (const Layout& operand : layouts_) {
    if (!operand.parameter->out) continue;
    if (!operand.on_host) sample_into(values, memory(operand, 0), operand);
    const std::vector<std::byte>& bytes = on_host_[operand.slot];
    for (size_t at = 0; at < bytes.size(); at += operand.type->size) values.push_back(operand.type->load(&bytes[at]));
  }
  return values;
}

// Relative to a typical value, two sums of normal data differ by a few times the root of their length in roundings.
bool BenchOperands::agree(const std::vector<Value>& ours, const std::vector<Value>& theirs) const {
  const Layout& output = *std::ranges::find_if(layouts_, [](const Layout& operand) { return operand.parameter->out; });
  if (output.type->integer()) return ours == theirs;
  const double length =
      product(problem_.routine().work(problem_).flops, problem_.batch_count) / std::max(1.0, stored_elements(output));
  const double tolerance =
      (8 * output.type->roundoff) + (problem_.summed_in().roundoff * std::min(64 * std::sqrt(length), 32768.0));
  double squares = 0;
  for (const Value value : theirs) squares += std::norm(value);
  double typical = std::sqrt(squares / as_double(theirs.size()));
  if (!std::isfinite(typical)) return false;
  if (output.parameter->is_result())
    typical = std::max(typical, std::sqrt(as_double(problem_.n)));  // it may be small by chance
  return std::ranges::equal(ours, theirs, [&](Value our, Value their) {
    return std::abs(our - their) <= tolerance * std::max(typical, std::abs(their));
  });
}

}  // namespace rook::client
