// Finds routines, and their functions, by name and type.
#include "common/routine.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "common/text.hpp"

namespace rook::client {
namespace {

const Registration*& newest() noexcept {
  static const Registration* registration = nullptr;
  return registration;
}

// For each type flag, the operand that it describes, or null.
std::array<const Parameter*, 5> described(const Function& function, const Routine& routine) {
  std::array<const Parameter*, 5> operands{};
  if (routine.type_flags.empty()) {
    const auto parameters = function.parameters;
    const auto first = std::ranges::find_if(parameters, [](const Parameter& p) { return p.kind >= Kind::vector; });
    operands[0] = &*(first != parameters.end() ? first : std::ranges::find_if(parameters, &Parameter::is_operand));
  }
  size_t flag = 0;
  for (const std::string_view name : split(routine.type_flags)) {
    const int at = function.position(lower_case(name));
    operands.at(flag++) = at < 0 ? nullptr : &function.parameters[at];
  }
  return operands;
}

void add_variants(const Function& function, const Routine& routine, std::vector<Problem>& all) {
  Problem variant{.function = &function};
  if (function.has("s")) {  // a rotation that keeps norms, so that it can be repeated
    variant.alpha = 0.6;
    variant.beta = 0.8;
  }
  if (function.family.starts_with("scal")) variant.alpha = -1;                      // 1 would leave nothing to do
  variant.device_mode = function.family == "rotm" && function.form != Form::plain;  // which has no host mode
  if (std::ranges::count(function.parameters, Kind::type, &Parameter::kind) > 0) {
    for (const std::string_view letters : split(routine.combinations)) {
      variant.types = types(letters);
      all.push_back(variant);
    }
    return;
  }
  const auto operands = described(function, routine);
  for (size_t flag = 0; flag < operands.size(); ++flag) {
    variant.types[flag] = &element((operands[flag] != nullptr ? operands[flag] : operands[0])->type);
  }
  all.push_back(variant);
}

// Whether each type flag that the variant uses has the wanted value or, if `or_real`, its real type.
bool matches(const Problem& variant, const Types& wanted, bool or_real) {
  const auto operands = described(*variant.function, variant.routine());
  const bool computes = variant.function->has("compute_type") || variant.function->has("execution_type");
  for (size_t flag = 0; flag < operands.size(); ++flag) {
    const bool used = operands[flag] != nullptr || (flag == 4 && computes);
    const bool real = or_real && flag > 0 && variant.types[flag] == &wanted[flag]->real();
    if (used && variant.types[flag] != wanted[flag] && !real) return false;
  }
  return true;
}

}  // namespace

Registration::Registration(const Routine& routine) noexcept : routine_(routine), next_(std::exchange(newest(), this)) {}

const Routine* find_routine(std::string_view family) {
  for (const Registration* entry = newest(); entry != nullptr; entry = entry->next_) {
    const std::string_view families = entry->routine_.families;
    if (families.find(family) != std::string_view::npos && std::ranges::count(split(families), family) > 0)
      return &entry->routine_;
  }
  return nullptr;
}

std::vector<std::string_view> described_families() {
  std::set<std::string_view> all;
  for (const Function& function : functions()) all.insert(function.family);
  std::erase_if(all, [](std::string_view family) { return find_routine(family) == nullptr; });
  return {all.begin(), all.end()};
}

const Routine& Problem::routine() const { return *find_routine(function->family); }

const Element& Problem::type_of(const Parameter& operand) const {
  if (operand.kind == Kind::index) return element(function->wide ? 'L' : 'I');
  if (operand.type != rocblas_datatype_invalid) return element(operand.type);
  // A rocblas_datatype parameter has the type of the operands that it describes.
  const int at = operand.kind == Kind::type ? function->position(operand.name) : operand.type_at;
  const auto operands = described(*function, routine());
  for (size_t flag = 0; flag < operands.size(); ++flag) {
    if (operands[flag] != nullptr && operands[flag]->type_at == at) return *types[flag];
  }
  return *types.back();
}

Types types(std::string_view letters) {
  Types all{};
  for (size_t flag = 0; flag < all.size(); ++flag) all[flag] = &element(letters.at(letters.size() == 1 ? 0 : flag));
  return all;
}

std::string bench_name(const Function& function) {
  static constexpr std::array<std::string_view, 3> forms{"", "_batched", "_strided_batched"};
  const size_t ex = std::min(function.family.find("_ex"), function.family.size());
  return concat(function.family.substr(0, ex), forms.at(static_cast<size_t>(function.form)),
                function.family.substr(ex));
}

std::vector<Problem> variants(std::string_view family) {
  std::vector<Problem> all;
  const Routine* routine = find_routine(family);
  for (const Function& function : functions()) {
    if (routine != nullptr && function.family == family) add_variants(function, *routine, all);
  }
  return all;
}

std::optional<Problem> find_problem(std::string_view name, const Types& wanted, bool wide) {
  const auto all = variants(without(without(name, "_strided"), "_batched"));
  for (const bool or_real : {false, true}) {
    for (const Problem& variant : all) {
      const Function& function = *variant.function;
      if (function.wide == wide && bench_name(function) == name && matches(variant, wanted, or_real)) return variant;
    }
  }
  return std::nullopt;
}

Problem problem(std::string_view name, std::string_view letters, bool wide) {
  const auto found = find_problem(name, types(letters), wide);
  if (!found) fail("There is no ", name, " for the types ", letters);
  return *found;
}

}  // namespace rook::client
