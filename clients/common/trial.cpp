#include "common/trial.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iomanip>
#include <limits>
#include <ranges>

#include "common/random.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

constexpr int64_t guard_bytes = 512;

// What stands for an infinity or NaN in the reference, and the least that is left of it in a result that it reaches.
constexpr double stand_in = 1e280, least_trace = 1e20;

double draw(Initialization initialization, const Element& type, Slot slot, Random& random) {
  const bool tiny = slot == (initialization == Initialization::denorm ? Slot::a : Slot::b);
  switch (initialization) {
    case Initialization::zero: return 0;
    case Initialization::rand_int: return as_double(random.between(-4, 4));
    case Initialization::rand_int_zero_one: return as_double(random.between(0, 1));
    case Initialization::trig_float: return std::sin(as_double(random.between(0, 1 << 20)));
    case Initialization::denorm:
    case Initialization::denorm2: return as_double(random.between(-100, 100)) * (tiny ? type.smallest : 1);
    default: return type.integer() ? as_double(random.between(-128, 127)) : random.uniform() - 0.5;
  }
}

// A dominant diagonal keeps a triangular matrix well conditioned.
Value conditioned(const Shape& shape, int64_t i, int64_t j, Value value) {
  if (i == j) return value + (value.real() < 0 ? -1.0 : 1.0);
  return value / as_double(std::min(shape.rows, shape.below + shape.above));
}

// Members that have their own scalars get different ones. The first gets the problem's, and a zero stays zero.
Value scalar_of_member(const Problem& problem, Slot slot, int64_t member) {
  const Value first = slot == Slot::alpha ? problem.alpha : problem.beta;
  return member == 0 ? first : first * product(member % 2 == 0 ? 1 : -1, 16 - (member % 7)) / 16.0;
}

bool finite(Value value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

bool has_nan(Value value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

// The result for which a value of the reference stands, if the stand-in has reached it.
Value traced(Value value, bool from_nan) {
  const auto part = [](double x) { return std::abs(x) < least_trace / 2 ? x : x * HUGE_VAL; };
  return from_nan ? std::numeric_limits<double>::quiet_NaN() : Value(part(value.real()), part(value.imag()));
}

// For two values that are not finite. An infinity never has the wrong sign, whatever the order of the operations.
bool are_alike(Value found, Value right, bool nan_is_open) {
  const auto opposed = [](double x, double y) { return std::isinf(x) && x == -y; };
  if (opposed(found.real(), right.real()) || opposed(found.imag(), right.imag())) return false;
  return nan_is_open || has_nan(found) == has_nan(right);
}

bool same(const std::vector<std::byte>& left, const std::vector<std::byte>& right) {
  return left.size() == right.size() && std::memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace

void Trial::require_room(const Problem& problem, bool with_reference, double copies) {
  double bytes = 0;
  double reference = 0;
  for (const Layout& operand : layouts(problem)) {
    if (!operand.shape.overwrites)
      bytes += operand.bytes() + (operand.by_pointer_array ? product(operand.members, 8) : 0);
    // A formula holds about three copies of a member's operands, and the outputs of all members are kept.
    const double kept = 3 + (operand.parameter->out ? as_double(operand.members) : 0);
    reference +=
        kept * (product(operand.shape.rows, operand.shape.columns, sizeof(Value) + sizeof(double)) + sizeof(Operands));
  }
  require_memory(copies * bytes, (copies * bytes) + (with_reference ? (3 * bytes) + reference : 0));
}

Trial::Trial(const Problem& fitted, Source source)
    : problem(fitted), source_(std::move(source)), layouts_(layouts(fitted)) {
  require_room(problem, false);
  for (const Layout& layout : layouts_) {
    if (const auto input = layout.shape.overwrites) {
      buffer_of_[layout.slot] = buffer_of_[*input];
      pointers_[layout.slot] = pointers_[*input];
      buffers_[buffer_of_[*input]].written = true;
      continue;
    }
    buffer_of_[layout.slot] = buffers_.size();
    Buffer buffer{.layout = layout,
                  .guard = guard_bytes + (problem.misaligned ? layout.type->size : 0),
                  .written = layout.parameter->out};
    fill(buffer);
    pointers_[layout.slot] = buffer.place(problem.managed);
    buffers_.push_back(std::move(buffer));
  }
  reset();
}

void Trial::Buffer::poison() {
  const uint64_t bits = layout.type->poison + static_cast<uint64_t>(layout.slot);  // so that a stray copy shows too
  const auto component = static_cast<size_t>(layout.type->real().size);
  std::memcpy(before.data(), &bits, component);
  for (size_t done = component; done < before.size(); done *= 2)
    std::memcpy(&before[done], before.data(), std::min(done, before.size() - done));
}

void Trial::fill(Buffer& buffer) const {
  const Layout& layout = buffer.layout;
  const Element& type = *layout.type;
  std::vector<std::byte>& bytes = buffer.before;
  bytes.resize(buffer.guard + static_cast<size_t>(layout.bytes()) + guard_bytes);
  buffer.poison();
  if (!layout.shape.read) return;

  // The seed depends on the problem alone, so that its bench line replays with the same data.
  Random random((draws_ << 48) + (bytes.size() * 16) + static_cast<uint64_t>(layout.slot));
  const auto adjust = problem.routine().adjust;
  const auto next = [&](int64_t member, int64_t i, int64_t j) {
    if (layout.parameter->kind == Kind::scalar) return scalar_of_member(problem, layout.slot, member);
    Value value = draw(problem.initialization, type, layout.slot, random);
    if (type.complex) value.imag(draw(problem.initialization, type, layout.slot, random));
    if (layout.shape.structure == Structure::triangular) value = conditioned(layout.shape, i, j, value);
    if (adjust != nullptr) value = adjust(layout.slot, i, value);
    if (source_) value = source_(layout.slot, i, j, value);
    if (layout.shape.structure == Structure::hermitian && i == j) value.imag(std::numeric_limits<double>::quiet_NaN());
    return value;
  };
  for (int64_t member = 0; member < layout.members; ++member) {
    layout.for_each(
        [&](int64_t i, int64_t j) { type.store(&bytes[buffer.position(member, i, j)], next(member, i, j)); });
  }
}

// Gives the operand its memory, and returns the argument that stands for it.
void* Trial::Buffer::place(bool managed) {
  if (layout.on_host) {
    after = before;
  } else {
    device = allocate(before.size(), managed);
  }
  std::byte* memory = (layout.on_host ? after.data() : device.get()) + guard;
  if (!layout.by_pointer_array) return memory + (layout.members == 0 ? 0 : layout.start(0) * layout.type->size);
  members = layout.pointer_array(memory);
  if (layout.on_host) return static_cast<void*>(members.data());
  device_members = upload(static_cast<const void*>(members.data()), members.size() * sizeof(std::byte*));
  return device_members.get();
}

rocblas_status Trial::run(const Handle& handle) const {
  handle.set_device_mode(problem.device_mode);
  if (!problem.has_scalar_strides()) return call()(handle);
  set_scalar_strides(handle, problem);
  const rocblas_status status = call()(handle);
  set_scalar_strides(handle, {});
  return status;
}

void Trial::Buffer::reset() {
  if (device) {
    queue_copy(device.get(), before.data(), before.size());
  } else {
    std::ranges::copy(before, after.begin());
  }
}

void Trial::Buffer::fetch() {
  after.resize(before.size());
  if (device) copy_bytes(after.data(), device.get(), after.size());
}

void Trial::reset() {
  for (Buffer& buffer : buffers_) buffer.reset();
}

void Trial::redraw() {
  ++draws_;
  expected_.clear();
  for (Buffer& buffer : buffers_) {
    buffer.verified.clear();
    if (buffer.device) fill(buffer);
  }
  reset();
}

void Trial::poison() {
  for (Buffer& buffer : buffers_) {
    if (buffer.layout.parameter->kind >= Kind::vector) buffer.poison();
  }
  reset();
}

void Trial::fetch() {
  check(hipDeviceSynchronize(), "The device");
  for (Buffer& buffer : buffers_) buffer.fetch();
}

bool Trial::repeats(const Handle& handle, int64_t runs) {
  auto outputs = buffers_ | std::views::filter(&Buffer::written);
  PerSlot<std::vector<std::byte>> first;
  for (int64_t done = 0; done < runs; ++done) {
    for (Buffer& output : outputs) output.reset();
    check(run(handle));
    check(hipStreamSynchronize(handle.stream()), "The device");
    for (Buffer& output : outputs) {
      output.fetch();
      if (done == 0) first[output.layout.slot] = output.after;
      if (!same(output.after, first[output.layout.slot])) return false;
    }
  }
  return true;
}

Value Trial::at(Slot slot, int64_t i, int64_t j, int64_t member) const {
  const Buffer& from = buffer(slot);
  return from.layout.type->load(&from.after.at(from.position(member, i, j)));
}

bool Trial::changed(Slot slot) const { return !same(buffer(slot).after, buffer(slot).before); }

bool Trial::repeated() const {
  return std::ranges::all_of(buffers_, [](const Buffer& memory) { return same(memory.after, memory.verified); });
}

Matrix Trial::Buffer::input(int64_t member) const {
  const Shape& shape = layout.shape;
  Matrix whole(shape.rows, shape.columns);
  if (!shape.read) return whole;
  layout.for_each([&](int64_t i, int64_t j) {
    const Value value = layout.type->load(&before[position(member, i, j)]);
    whole.set(i, j, value);
    if (shape.structure == Structure::symmetric) whole.set(j, i, value);
    if (shape.structure == Structure::hermitian) whole.set(j, i, i == j ? value.real() : std::conj(value));
  });
  for (int64_t i = 0; shape.unit && i < shape.rows; ++i) whole.set(i, i, 1);
  return whole;
}

void Trial::make_finite(Matrix& input) {
  const auto part = [](double x) { return std::isfinite(x) ? x : std::copysign(stand_in, x); };
  for (int64_t j = 0; j < input.columns; ++j) {
    for (int64_t i = 0; i < input.rows; ++i) {
      traces_nan_ |= has_nan(input(i, j));
      if (!finite(input(i, j))) input.set(i, j, {part(input(i, j).real()), part(input(i, j).imag())});
    }
  }
}

void Trial::compute_reference() {
  const auto start = std::chrono::steady_clock::now();
  const auto reference = problem.routine().reference;
  expected_.resize(problem.batch_count);
  for (int64_t member = 0; member < problem.batch_count; ++member) {
    Operands& operands = expected_[member];
    Problem of_member = problem;
    for (const Buffer& buffer : buffers_) {
      const Layout& layout = buffer.layout;
      if (layout.parameter->kind != Kind::scalar) {
        operands[layout.slot] = buffer.input(member);
        if (traces_non_finite) make_finite(operands[layout.slot]);
      } else if (layout.members > 1) {
        (layout.slot == Slot::alpha ? of_member.alpha : of_member.beta) = buffer.input(member)(0);
      }
    }
    reference(of_member, operands);
    for (const Layout& layout : layouts_) {
      if (!layout.parameter->out) operands[layout.slot] = {};
    }
  }
  reference_us_ = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// Checks the elements of one output, and puts their first bytes back in `rest`, where other changes then stand out.
void Trial::compare(const Layout& output, std::vector<std::byte>& rest, Verdict& verdict) const {
  const Buffer& memory = buffer(output.slot);
  const Element& type = *output.type;
  const double roundoff = 2 * problem.summed_in().roundoff;  // the reference rounds too
  double squared_error = 0;
  double squared_norm = 0;
  for (int64_t member = 0; member < output.members; ++member) {
    const Matrix& expected = expected_[member][output.slot];
    output.for_each([&](int64_t i, int64_t j) {
      const int64_t at = memory.position(member, i, j);
      const bool is_reached = traces_non_finite && !(magnitude(expected(i, j)) < least_trace);
      const Value right = is_reached ? traced(expected(i, j), traces_nan_) : expected(i, j);
      Value found = type.load(&memory.after[at]);
      // A quick return leaves the imaginary part of a Hermitian diagonal as it was.
      const bool diagonal = output.shape.structure == Structure::hermitian && i == j;
      if (diagonal && std::memcmp(&memory.after[at], &memory.before[at], type.size) == 0) found.imag(0);
      std::memcpy(&rest[at], &memory.before[at], type.size);

      double tolerance = expected.error_bound(i, j, roundoff);
      if (expected.roundings > 0) tolerance += (type.roundoff * magnitude(right)) + (2 * type.smallest);
      tolerance += expected.roundings * problem.summed_in().smallest;  // any operation may underflow
      if (type.integer()) tolerance = 0;
      if (!finite(found) && !finite(type.rounded(right))) {
        // Where infinite terms may have both signs, as after the first such row of a solve, their grouping decides
        // between an infinity and NaN. So does the formula for a complex product: (inf + 0i)(1 + 0i) is inf + NaN i by
        // the usual one, and inf + 0i if the factor is known to be real.
        const bool nan_is_open = !traces_nan_ && (type.complex || expected.may_cancel(i, j));
        if (are_alike(found, type.rounded(right), nan_is_open)) return;
      }
      squared_error += std::norm(found - right);
      squared_norm += std::norm(right);
      if ((finite(found - right) && magnitude(found - right) <= tolerance) || !verdict.fault.empty()) return;
      verdict.fault = concat(std::setprecision(17), output.parameter->name, '(', i, ", ", j, ") of batch member ",
                             member, " is ", found, ", not ", right, " within ", std::setprecision(3), tolerance);
    });
  }
  verdict.norm_errors.push_back(std::sqrt(squared_error / (squared_norm > 0 ? squared_norm : 1)));
}

Verdict Trial::verify() {
  fetch();
  if (expected_.empty()) compute_reference();
  Verdict verdict{{}, {}, reference_us_};
  if (repeated()) return verdict;
  for (const Buffer& memory : buffers_) {
    std::vector<std::byte> rest = memory.after;
    for (const Layout& layout : layouts_) {
      if (layout.parameter->out && &buffer(layout.slot) == &memory) compare(layout, rest, verdict);
    }
    if (!verdict.fault.empty() || same(rest, memory.before)) continue;
    const int64_t at = std::ranges::mismatch(rest, memory.before).in1 - rest.begin() - memory.guard;
    verdict.fault =
        concat("byte ", at, " of ", memory.layout.parameter->name, " changed, which is no part of an output");
  }
  if (!verdict.fault.empty()) return verdict;
  for (Buffer& memory : buffers_) memory.verified = memory.after;
  return verdict;
}

}  // namespace rook::client
