#include "common/problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/device.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

constexpr std::string_view slot_letters = "abcdxy";

// Consecutive enumerators, and the flag and letters that stand for them.
struct Spelling {
  std::string_view name, flag, letters;
  int first;
};

const Spelling* find_spelling(std::string_view name) {
  static constexpr std::array<Spelling, 6> spellings{{
      {"trans", "transposeA", "NTC", rocblas_operation_none},
      {"transa", "transposeA", "NTC", rocblas_operation_none},
      {"transb", "transposeB", "NTC", rocblas_operation_none},
      {"uplo", "uplo", "UL", rocblas_fill_upper},
      {"side", "side", "LR", rocblas_side_left},
      {"diag", "diag", "NU", rocblas_diagonal_non_unit},
  }};
  for (const Spelling& spelling : spellings) {
    if (spelling.name == name) return &spelling;
  }
  return nullptr;
}

// Calls `use` with the field of that name.
void with_field(auto& p, std::string_view name, const auto& use) {
  const auto is = [&](std::string_view candidate, auto& field) { return name == candidate && (use(field), true); };
  const auto is_of_slot = [&](std::string_view prefix, auto& fields) {
    const size_t slot = slot_letters.find(name.back());
    if (name.substr(0, name.size() - 1) != prefix || slot == std::string_view::npos) return false;
    use(fields[static_cast<Slot>(slot)]);
    return true;
  };
  const bool known = is("m", p.m) || is("n", p.n) || is("k", p.k) || is("kl", p.kl) || is("ku", p.ku) ||
                     is("batch_count", p.batch_count) || is("trans", p.trans_a) || is("transa", p.trans_a) ||
                     is("transb", p.trans_b) || is("uplo", p.uplo) || is("side", p.side) || is("diag", p.diag) ||
                     is("algo", p.algo) || is("solution_index", p.solution_index) || is("flags", p.flags) ||
                     is("geam_ex_op", p.geam_ex_op) || is("outofplace", p.out_of_place) ||
                     is("alpha_stride", p.alpha_stride) || is("beta_stride", p.beta_stride) ||
                     is_of_slot("ld", p.step) || is_of_slot("inc", p.step) || is_of_slot("stride_", p.stride);
  if (!known) fail("The clients know no argument ", name);
}

// Sizes that overflow are refused later, for want of memory.
int64_t saturated(double count) { return static_cast<int64_t>(std::min(count, 0x1p62)); }

// The distance between the scalars of a batch's members, or 0 if they share one.
int64_t scalar_stride(const Problem& p, Slot slot) {
  static const auto heeding = split("scal scal_ex axpy axpy_ex gemv symv sbmv spmv hemv ger geru gerc syr");
  if (p.function->form == Form::plain || std::ranges::count(heeding, p.function->family) == 0) return 0;
  return slot == Slot::alpha ? p.alpha_stride : p.beta_stride;
}

std::string operand_flags(const Problem& p, const Layout& operand) {
  std::ostringstream text;
  text.precision(std::numeric_limits<double>::max_digits10);
  if (operand.parameter->kind == Kind::scalar) {
    const std::string_view flag = operand.slot == Slot::alpha ? " --alpha" : " --beta";
    const Value value = operand.slot == Slot::alpha ? p.alpha : p.beta;
    text << flag << ' ' << value.real();
    if (value.imag() != 0) text << flag << "i " << value.imag();
  } else if (!operand.parameter->is_result()) {
    const char letter = letter_of(operand.slot);
    if (operand.parameter->kind == Kind::vector) text << " --inc" << letter << ' ' << operand.step;
    if (operand.parameter->kind == Kind::matrix) text << " --ld" << letter << ' ' << operand.step;
    if (p.function->form == Form::strided_batched) text << " --stride_" << letter << ' ' << operand.stride;
  }
  return text.str();
}

}  // namespace

Initialization initialization_named(std::string_view name) {
  const auto* found = std::ranges::find(initialization_names, lower_case(name));
  if (found == initialization_names.end()) fail("Invalid value for initialization ", name);
  return static_cast<Initialization>(found - initialization_names.begin());
}

bool Problem::complex() const { return std::ranges::any_of(types, &Element::complex); }

const Element& Problem::summed_in() const { return types.back()->size == 2 ? element('s') : *types.back(); }

int64_t Problem::get(std::string_view name) const {
  int64_t value = 0;
  with_field(*this, name, [&](auto field) { value = field; });
  return value;
}

void Problem::set(std::string_view name, int64_t value) {
  with_field(*this, name, [&]<class T>(T& field) { field = static_cast<T>(value); });
}

void Problem::set_letter(std::string_view name, std::string_view letter) {
  const Spelling& spelling = *find_spelling(name);
  const size_t index = lower_case(spelling.letters).find(lower_case(letter));
  if (letter.size() != 1 || index == std::string::npos) {
    fail("Invalid value for ", spelling.flag, " '", letter, "': it is one letter of ", spelling.letters);
  }
  set(name, spelling.first + static_cast<int64_t>(index));
}

std::string Problem::text(std::string_view name) const {
  if (name == "alpha" || name == "beta") {
    const Value value = name == "alpha" ? alpha : beta;
    const int at = function->position(name);
    const bool has_two_parts = at >= 0 && type_of(function->parameters[at]).complex;
    return has_two_parts ? concat('(', value.real(), ": ", value.imag(), ')') : concat(value.real());
  }
  const Spelling* spelling = find_spelling(name);
  return spelling != nullptr ? concat(spelling->letters.at(get(name) - spelling->first)) : concat(get(name));
}

void Problem::fit(const PerSlot<bool>& kept) {
  if (function->form == Form::plain) batch_count = 1;
  for (const Layout& operand : layouts(*this)) {
    const Slot slot = operand.slot;
    if (slot == Slot::alpha) alpha = operand.type->rounded(alpha);
    if (slot == Slot::beta) beta = operand.type->rounded(beta);
    if (operand.parameter->kind == Kind::matrix) {
      const int64_t floor = routine().level == 2 ? 1 : 0;
      step[slot] = std::max({step[slot], operand.shape.least_leading_dimension(), floor});
    }
    const double footprint = operand.shape.footprint(operand.parameter->kind == Kind::item ? 1 : step[slot]);
    if (!kept[slot]) stride[slot] = std::max(stride[slot], saturated(footprint));
    if (const auto input = operand.shape.overwrites) {
      step[slot] = step[*input];
      stride[slot] = stride[*input];
    }
  }
}

void Problem::require_sizes() const {
  for (const char* size : {"m", "n", "k", "kl", "ku", "batch_count"}) {
    if (get(size) < 0) fail("Invalid value for ", size, ' ', get(size), ": it cannot be negative");
  }
}

std::string Problem::command() const {
  std::string line = concat("rocblas-bench -f ", bench_name(*function), " -r ", types[0]->name);
  for (size_t flag = 1; flag < types.size(); ++flag) {
    if (types[flag] != types[0]) line += concat(" --", type_flags[flag], ' ', types[flag]->name);
  }
  for (const Parameter& parameter : function->parameters) {
    const std::string_view name = parameter.name;
    if (parameter.is_enum()) {
      line += concat(" --", find_spelling(name)->flag, ' ', text(name));
    } else if (parameter.kind == Kind::size || parameter.kind == Kind::batch || parameter.kind == Kind::other) {
      line += concat(name.size() == 1 ? " -" : " --", name, ' ', get(name));
    }
  }
  for (const Layout& operand : layouts(*this)) line += operand_flags(*this, operand);
  if (function->wide) line += " --api 1";
  if (out_of_place) line += " --outofplace";
  if (alpha_stride != 0) line += concat(" --alpha_stride ", alpha_stride);
  if (beta_stride != 0) line += concat(" --beta_stride ", beta_stride);
  if (device_mode || has_scalar_strides()) line += concat(" --pointer_mode ", device_mode ? "device" : "host");
  if (misaligned) line += " --misaligned";
  if (managed) line += " --HMM";
  if (initialization != Initialization::hpl)
    line += concat(" --init ", initialization_names.at(static_cast<size_t>(initialization)));
  return line;
}

void draw_letter(Problem& problem, const Parameter& option, Random& random) {
  const std::string_view letters = option.kind == Kind::op ? "NNTC" : find_spelling(option.name)->letters;
  problem.set_letter(option.name, letters.substr(random.between(0, std::ssize(letters) - 1), 1));
}

Slot slot_of(const Parameter& operand) {
  const std::string_view name = operand.name;
  if (operand.is_result()) return Slot::result;
  if (operand.kind == Kind::scalar) return name == "alpha" || name == "c" ? Slot::alpha : Slot::beta;
  if (name == "d1") return Slot::a;
  if (name == "d2") return Slot::b;
  if (name == "param") return Slot::c;
  if (name == "s" || name == "inva") return Slot::d;
  const size_t slot = slot_letters.find(name.front());
  if (slot == std::string_view::npos) fail("The clients know no operand ", name);
  return static_cast<Slot>(slot);
}

char letter_of(Slot slot) { return slot_letters.at(static_cast<size_t>(slot)); }

double Layout::bytes() const {
  const double elements = (as_double(members - 1) * std::abs(as_double(stride))) + shape.footprint(step);
  return members == 0 ? 0 : elements * as_double(type->size);
}

std::vector<std::byte*> Layout::pointer_array(std::byte* memory) const {
  std::vector<std::byte*> pointers(members);
  for (int64_t member = 0; member < members; ++member) pointers[member] = memory + (start(member) * type->size);
  return pointers;
}

std::vector<Layout> layouts(const Problem& problem) {
  const Shapes shapes = problem.routine().shapes(problem);
  const Form form = problem.function->form;
  std::vector<Layout> all;
  for (const Parameter& parameter : problem.function->parameters) {
    if (!parameter.is_operand()) continue;
    const Slot slot = slot_of(parameter);
    const bool has_step = parameter.kind == Kind::vector || parameter.kind == Kind::matrix;
    Layout operand{.parameter = &parameter,
                   .slot = slot,
                   .shape = shapes[slot],
                   .type = &problem.type_of(parameter),
                   .step = has_step ? problem.step[slot] : 1,
                   .stride = problem.stride[slot],
                   .members = parameter.kind == Kind::scalar ? 1 : problem.batch_count,
                   .on_host = parameter.follows_pointer_mode() && !problem.device_mode,
                   .by_pointer_array = form == Form::batched && slot < Slot::alpha};
    if (problem.out_of_place) operand.shape.overwrites.reset();
    if (parameter.kind == Kind::scalar && scalar_stride(problem, slot) != 0) {
      operand.stride = scalar_stride(problem, slot);
      operand.members = std::max<int64_t>(1, problem.batch_count);
    }
    if (parameter.is_result()) {
      operand.shape.read = false;
      operand.stride = 1;
    }
    // The members of a pointer array lie in falling order, each aligned to 16 elements or not at all.
    if (operand.by_pointer_array) {
      operand.stride =
          -(((saturated(operand.shape.footprint(operand.step)) + 15) / 16 * 16) + (problem.misaligned ? 1 : 0));
    }
    all.push_back(operand);
  }
  return all;
}

PerSlot<bool> shareable(const Problem& problem) {
  PerSlot<bool> slots;
  for (const Layout& operand : layouts(problem)) {
    slots[operand.slot] = operand.parameter->kind >= Kind::vector && !operand.parameter->out;
    if (const auto input = operand.shape.overwrites) slots[*input] = false;
  }
  return slots;
}

void set_scalar_strides(rocblas_handle handle, const Problem& problem) {
  check(rocblas_set_batch_alpha_stride(handle, problem.alpha_stride));
  check(rocblas_set_batch_beta_stride(handle, problem.beta_stride));
}

Call bind(const Problem& problem, const PerSlot<void*>& pointers) {
  Call call{problem.function, {}};
  Slot slot{};
  for (const Parameter& parameter : problem.function->parameters) {
    if (parameter.is_operand()) {
      slot = slot_of(parameter);
      call.words.push_back(Word::to(pointers[slot]));
      continue;
    }
    int64_t value = 0;
    switch (parameter.kind) {
      case Kind::step: value = problem.step[slot]; break;
      case Kind::stride: value = problem.stride[slot]; break;
      case Kind::type: value = problem.type_of(parameter).datatype; break;
      default: value = problem.get(parameter.name);
    }
    const bool narrow = !problem.function->wide && parameter.kind != Kind::stride && parameter.kind != Kind::other;
    if (narrow && value != static_cast<int32_t>(value))
      fail(parameter.name, " = ", value, " needs 64 bits: add --api 1");
    if (parameter.kind == Kind::other && (value < INT32_MIN || value > UINT32_MAX))
      fail(parameter.name, " = ", value, " does not fit in 32 bits");
    call.words.emplace_back(value);
  }
  return call;
}

}  // namespace rook::client
