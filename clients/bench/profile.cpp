#include "bench/profile.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "bench/number.hpp"
#include "common/routine.hpp"

namespace rook::client {
namespace {

using Choices = std::initializer_list<std::pair<std::string_view, int>>;

// The keys of one problem, in lower case. Each is removed when it is read, so that what remains is unknown.
class Keys {
 public:
  struct Text {
    std::string value;
    YAML::Mark mark;
  };

  YAML::Mark mark;  // of the problem
  std::map<std::string, Text, std::less<>> all;

  // Calls use(value) if the key is there, and puts the value's place on what that throws.
  bool take(std::string_view key, const auto& use) {
    const auto found = all.find(key);
    if (found == all.end()) return false;
    try {
      use(found->second.value);
    } catch (const std::runtime_error& error) {
      throw YAML::Exception(found->second.mark, error.what());
    }
    all.erase(found);
    return true;
  }

  template <class T> bool read(std::string_view key, T& field, std::type_identity_t<T> least = 0) {
    return take(key, [&](const std::string& text) {
      field = number<T>(key, std::string_view(text).substr(text.starts_with('+') ? 1 : 0));
      if (field < least) fail(key, " must be at least ", least, ", not ", text);
    });
  }

  // One of the words, or the number of one.
  void choose(std::string_view key, auto& field, Choices choices) {
    take(key, [&](const std::string& text) {
      std::string words;
      for (const auto& [word, value] : choices) {
        if (lower_case(word) == lower_case(text) || concat(value) == text) return void(field = value);
        words += concat(' ', word);
      }
      fail(key, " is '", text, "', but must be one of:", words);
    });
  }

  void read_switch(std::string_view key, auto& field) { choose(key, field, {{"false", 0}, {"true", 1}}); }
};

// The logs spell some keys in several ways, a few of them as flags.
std::string canonical(const std::string& key) {
  static const std::map<std::string, std::string> aliases{
      {"rocblas_function", "function"}, {"trans", "transa"}, {"transposea", "transa"}, {"transposeb", "transb"},
      {"batch", "batch_count"},         {"ldinva", "ldd"},   {"bsa", "stride_a"},      {"bsinva", "stride_d"},
      {"geam_op", "geam_ex_op"}};
  const std::string lower = lower_case(without(key, "--"));
  const auto alias = aliases.find(lower);
  return alias != aliases.end() ? alias->second : lower;
}

// The logs leave the prefix off some names, and put trsm's form before its precision.
std::string c_name(std::string name) {
  for (const std::string_view form : {"strided_batched", "batched"}) {
    if (const std::string start = concat(form, '_'); name.starts_with(start) && name.find("trsm") < name.size())
      name = name.substr(start.size()).insert(sizeof "trsm", concat('_', form));
  }
  return "rocblas_" + name;
}

Problem choose_function(Keys& keys) {
  Types wanted{};
  const auto read_type = [&](std::string_view key, const Element*& type) {
    return keys.take(key, [&](const std::string& text) {
      type = find_element(lower_case(text));
      if (type == nullptr || type->datatype == rocblas_datatype_invalid)
        fail(key, " is '", text, "', which is no type");
    });
  };
  const Element* precision = nullptr;
  read_type("precision", precision);
  std::string listed;
  for (size_t at = 0; at < wanted.size(); ++at) {
    wanted[at] = precision != nullptr ? precision : at > 0 ? wanted[0] : &element('s');
    if (read_type(type_flags[at], wanted[at]) || at == 0) listed += concat(' ', type_flags[at], ' ', wanted[at]->name);
  }
  int api = 0;
  keys.choose("api", api, {{"C", 0}, {"C_64", 1}, {"FORTRAN", 2}, {"FORTRAN_64", 3}});

  std::optional<Problem> found;
  const bool named = keys.take("function", [&](const std::string& text) {
    const std::string name = without(without(lower_case(text), "rocblas_"), "_64");
    const bool wide = api % 2 == 1 || text.ends_with("_64");
    const auto is_named = [&](const Function& function) { return bench_name(function) == name; };
    if (std::ranges::any_of(functions(), is_named)) {
      found = find_problem(name, wanted, wide);
      if (!found) fail(text, " cannot be timed with", listed, wide ? " and 64-bit sizes" : "");
      return;
    }
    const Function& function = function_named(c_name(name) + (wide ? "_64" : ""));
    for (const Problem& variant : variants(function.family)) {
      if (variant.function == &function) found = variant;
    }
    if (!found) fail(text, " cannot be timed");
  });
  if (!named) throw YAML::Exception(keys.mark, "the key rocblas_function is missing");
  return *found;
}

void read_scalar(Keys& keys, const std::string& name, Value& scalar) {
  double real = scalar.real(), imaginary = 0;
  keys.read(name, real, -HUGE_VAL);
  keys.read(name + 'i', imaginary, -HUGE_VAL);
  scalar = {real, imaginary};
}

void read_flags(Keys& keys, int64_t& flags) {
  const auto given = keys.all.find("flags");
  if (given != keys.all.end() && given->second.value.find_first_of("0123456789") == 0)
    return void(keys.read("flags", flags));
  keys.choose("flags", flags,
              {{"none", 0},
               {"use_cu_efficiency", 2},
               {"fp16_alt_impl", 4},
               {"check_solution_index", 8},
               {"fp16_alt_impl_round", 16},
               {"stochastic_rounding", 32},
               {"invalid", 0}});  // rocBLAS's word for any other value
}

void read_arguments(Keys& keys, Problem& p) {
  p.m = p.n = p.k = p.kl = p.ku = 128;
  for (const std::string_view name : split("m n k kl ku batch_count algo geam_ex_op lda ldb ldc ldd incx incy "
                                           "solution_index alpha_stride beta_stride")) {
    if (int64_t value = 0; keys.read(name, value, INT64_MIN)) p.set(name, value);
  }
  for (const std::string_view name : split("transa transb uplo side diag")) {
    keys.take(name, [&](const std::string& letter) { p.set_letter(name, letter); });
  }
  read_scalar(keys, "alpha", p.alpha);
  read_scalar(keys, "beta", p.beta);
  read_flags(keys, p.flags);
  keys.take("initialization", [&](const std::string& name) { p.initialization = initialization_named(name); });
  p.device_mode |= p.has_scalar_strides();
  keys.choose("pointer_mode", p.device_mode, {{"host", 0}, {"device", 1}});
  keys.read_switch("hmm", p.managed);
  keys.read_switch("outofplace", p.out_of_place);
}

// What is missing is tight. An input keeps its stride, so that the members of a batch may share it.
void fit(Keys& keys, Problem& p) {
  PerSlot<bool> given;
  for (const Slot slot : {Slot::a, Slot::b, Slot::c, Slot::d, Slot::x, Slot::y}) {
    given[slot] = keys.read(concat("stride_", letter_of(slot)), p.stride[slot], INT64_MIN);
  }
  for (const Layout& operand : layouts(p)) {
    const Slot slot = operand.slot;
    if (const auto input = operand.shape.overwrites) {
      p.out_of_place |= p.step[slot] != 0 && p.step[slot] != p.step[*input];
      p.out_of_place |= given[slot] && p.stride[slot] != p.stride[*input];
    }
  }
  PerSlot<bool> kept = shareable(p);
  for (const Layout& operand : layouts(p)) kept[operand.slot] = kept[operand.slot] && given[operand.slot];
  p.fit(kept);
}

Profiled interpret(Keys keys, const Settings& defaults) {
  Profiled entry{keys.mark.line + 1, choose_function(keys), defaults};
  read_arguments(keys, entry.problem);
  fit(keys, entry.problem);
  Settings& s = entry.settings;
  keys.read("call_count", entry.call_count);
  keys.read("iters", s.iterations);
  keys.read("cold_iters", s.cold_iterations);
  keys.read("user_allocated_workspace", s.workspace);
  keys.read("flush_batch_count", s.flush_batch_count, 1);
  keys.read("flush_memory_size", s.flush_memory_size);
  keys.read_switch("norm_check", s.verify);
  keys.read_switch("unit_check", s.test);
  keys.choose("math_mode", s.math_mode, {{"default_math", 0}, {"xf32_xdl_math_op", 1}});
  keys.choose("atomics_mode", s.atomics, {{"atomics_not_allowed", 0}, {"atomics_allowed", 1}});
  for (const char* ignored : {"name", "category", "use_hipblaslt"}) keys.all.erase(ignored);
  if (keys.all.empty()) return entry;
  const auto& [key, text] = *keys.all.begin();
  throw YAML::Exception(text.mark, concat("there is no key '", key, "'"));
}

// A list as a value gives one problem for each of its items.
std::vector<Keys> combinations(const YAML::Node& mapping) {
  if (!mapping.IsMap())
    throw YAML::Exception(mapping.Mark(), "expected a problem, such as - { rocblas_function: rocblas_sscal, N: 100 }");
  std::vector<Keys> all{{mapping.Mark(), {}}};
  for (const auto& pair : mapping) {
    const std::string& key = pair.first.Scalar();
    const YAML::Mark mark = pair.first.Mark();
    if (key.find(':') != std::string::npos)
      throw YAML::Exception(mark, concat("put a space after the colon in '", key, "'"));
    const std::vector<YAML::Node> items =
        pair.second.IsSequence() ? pair.second.as<std::vector<YAML::Node>>() : std::vector{YAML::Node(pair.second)};
    if (items.empty() || !std::ranges::all_of(items, &YAML::Node::IsScalar))
      throw YAML::Exception(mark, concat("'", key, "' needs a value, or a list of values"));
    if (all.size() * items.size() > 100'000) throw YAML::Exception(mark, "the lists make over 100000 problems");
    std::vector<Keys> grown;
    for (const Keys& keys : all) {
      for (const YAML::Node& item : items) {
        if (!grown.emplace_back(keys).all.emplace(canonical(key), Keys::Text{item.Scalar(), mark}).second)
          throw YAML::Exception(mark, concat("'", key, "' is given twice"));
      }
    }
    all = std::move(grown);
  }
  return all;
}

}  // namespace

std::vector<Profiled> read_profile(const std::string& path, const Settings& defaults) {
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) fail("Cannot open the file ", path);
  std::string text = concat(file.rdbuf());
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<Profiled> entries;
  const auto add = [&](const YAML::Node& mapping) {
    for (const Keys& keys : combinations(mapping)) entries.push_back(interpret(keys, defaults));
  };
  try {
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (document.IsSequence()) {
        for (const YAML::Node& mapping : document) add(mapping);
      } else if (!document.IsNull()) {
        add(document);
      }
    }
  } catch (const YAML::ParserException& error) {
    fail(path, ", line ", error.mark.line + 1, ": invalid YAML at column ", error.mark.column + 1, ", ", error.msg);
  } catch (const YAML::Exception& error) {
    fail(path, ", line ", error.mark.line + 1, ": ", error.msg);
  }
  if (entries.empty()) fail(path, " lists no problem");
  return entries;
}

}  // namespace rook::client
