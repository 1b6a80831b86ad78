#include "bench/cases.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <functional>

#include "bench/number.hpp"
#include "common/random.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

using Fields = std::vector<std::string_view>;
using Keys = std::map<std::string, std::string, std::less<>>;

constexpr std::array<std::string_view, 12> key_order{"side", "uplo", "ta",    "tb",  "diag", "m",
                                                     "n",    "k",    "batch", "inc", "beta", "mode"};

// Passes the fields of each line that has any, and puts the line's number before what `use` throws.
void read_lines(const std::string& path, const std::function<void(const Fields&)>& use) {
  std::ifstream file(path);
  if (!file || std::filesystem::is_directory(path)) fail("Cannot open the file ", path);
  const std::string text = without(concat(file.rdbuf()), "\xEF\xBB\xBF");
  if (text.find('\0') != std::string::npos) fail(path, " holds NUL bytes, as UTF-16 does: save it as UTF-8");
  std::istringstream lines(text);
  const char end = text.find('\n') == std::string::npos ? '\r' : '\n';
  std::string line;
  for (int number = 1; std::getline(lines, line, end); ++number) {
    line = line.substr(0, line.find('#'));
    try {
      if (std::ranges::any_of(line, [](unsigned char c) { return c > 127; }))
        fail("a character outside ASCII, such as a no-break space");
      if (const Fields fields = split(line, " \t\r"); !fields.empty()) use(fields);
    } catch (const std::exception& error) {
      fail(path, ", line ", number, ": ", error.what());
    }
  }
}

std::string_view parameter_of(std::string_view key) {
  if (key == "ta") return "transa";
  if (key == "tb") return "transb";
  return key == "batch" ? "batch_count" : key;
}

bool takes(const Function& function, std::string_view key) {
  return key == "mode" || function.has(key == "inc" ? "incx" : parameter_of(key)) ||
         (key == "ta" && function.has("trans")) || (key == "k" && function.has("kl"));
}

void apply(Problem& problem, std::string_view key, std::string_view value) {
  if (key == "beta") {
    problem.beta = number<double>(key, value);
  } else if (key == "mode") {
    if (value != "host" && value != "device") fail("mode must be host or device, not '", value, "'");
    problem.device_mode = value == "device";
  } else if (key == "inc") {
    problem.step.x = problem.step.y = number<int64_t>(key, value);
  } else if (key == "m" || key == "n" || key == "k" || key == "batch") {
    const auto size = number<int64_t>(key, value);
    if (size < 1 || size > INT32_MAX) fail(key, " must be between 1 and ", INT32_MAX, ", not ", size);
    problem.set(parameter_of(key), size);
  } else {
    problem.set_letter(parameter_of(key), value);
  }
}

Keys read_keys(const Fields& fields) {
  Keys keys;
  Problem scratch;  // so that the values are checked before --vary replaces them
  for (const std::string_view field : std::span(fields).subspan(3)) {
    const size_t equals = field.find('=');
    if (equals == std::string_view::npos) fail("'", field, "' is not of the form key=value");
    const std::string_view key = field.substr(0, equals);
    if (std::ranges::count(key_order, key) == 0) fail("unknown key '", key, "'");
    if (!keys.emplace(key, field.substr(equals + 1)).second) fail(key, " is given twice");
    apply(scratch, key, field.substr(equals + 1));
  }
  return keys;
}

Problem find_case_problem(std::string_view letter, std::string_view routine) {
  if (letter.size() != 1 || std::string_view("sdczhbi").find(letter) == std::string_view::npos) {
    fail("the type must be one of s d c z h b i, not '", letter, "'");
  }
  Types wanted = types(letter == "i" ? "iiIII" : letter);
  if (letter == "h" || letter == "b") wanted.back() = &element('s');
  std::string name(routine);
  if (const size_t at = name.find("_sb"); at != std::string::npos) name.replace(at, 3, "_strided_batched");
  if (name.starts_with("amax") || name.starts_with("amin")) name.insert(0, "i");
  if (wanted[0]->complex && (name == "dot" || name.starts_with("dot_"))) name.insert(3, "c");
  const auto found = find_problem(name, wanted);
  if (!found) fail("there is no routine ", routine, " of type ", letter);
  return *found;
}

Problem with_keys(Problem problem, const Keys& keys) {
  const Function& function = *problem.function;
  if (function.has("alpha")) problem.alpha = -1;
  problem.uplo = rocblas_fill_lower;
  problem.out_of_place = !problem.is("gemm_ex");  // as cuBLAS has them
  for (const auto& [key, value] : keys) {
    if (!takes(function, key)) fail(function.name, " takes no ", key);
    apply(problem, key, value);
  }
  if (function.has("kl")) {
    problem.kl = problem.ku = problem.k;
    if (!keys.contains("m")) problem.m = problem.n;
  }
  for (const Parameter& parameter : function.parameters) {
    if (parameter.kind == Kind::size && problem.get(parameter.name) == 0)
      fail(function.name, " needs a value for ", parameter.name.substr(0, 1));
  }
  problem.fit();
  return problem;
}

// By up to 30%. Odd sizes stay odd, and even ones keep as much of their alignment as leaves them room to move.
int64_t moved(int64_t size, Random& random) {
  const int64_t room =
      std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(size))) / 4, 4, 16);
  const int64_t grain = size % 2 == 1 ? 2 : std::min(size & -size, room);
  const int64_t steps = size * 3 / 10 / grain;
  return std::min<int64_t>(size + (grain * random.between(-steps, steps)), INT32_MAX);
}

Keys varied(Keys keys, const Problem& variant, Random& random) {
  for (const char* key : {"m", "n", "k", "batch"}) {
    if (keys.contains(key)) keys[key] = concat(moved(number<int64_t>(key, keys[key]), random));
  }
  const auto change = [&](const char* key, std::initializer_list<const char*> values) {
    if (takes(*variant.function, key)) keys[key] = random.pick(values);
  };
  if (variant.types[0]->integer()) {
    change("beta", {"0", "1"});
    return keys;
  }
  change("beta", {"0", "1", "0.5"});
  change("uplo", {"L", "U"});
  const auto accepts = variant.routine().accepts;
  for (int attempt = 0; attempt < 100; ++attempt) {
    for (const char* key : {"ta", "tb"}) change(key, {"N", "N", "T", variant.complex() ? "C" : "T"});
    if (accepts == nullptr || accepts(with_keys(variant, keys))) break;
  }
  return keys;
}

}  // namespace

std::vector<Case> read_cases(const std::string& path, const std::vector<std::string>& groups,
                             std::optional<uint64_t> seed) {
  std::vector<Case> cases;
  uint64_t ordinal = 0;
  read_lines(path, [&](const Fields& fields) {
    if (fields.size() < 4) fail("expected 'group type routine key=value ...', separated by spaces or tabs");
    Case next{std::string(fields[0]), concat(fields[1], ' ', fields[2]), find_case_problem(fields[1], fields[2])};
    Keys keys = read_keys(fields);
    Random random((seed.value_or(0) << 20) + ordinal++);
    if (seed) keys = varied(keys, next.problem, random);
    next.problem = with_keys(next.problem, keys);
    for (const std::string_view key : key_order) {
      if (const auto found = keys.find(key); found != keys.end()) next.label += concat(' ', key, '=', found->second);
    }
    if (groups.empty() || std::ranges::count(groups, next.group) > 0) cases.push_back(next);
  });
  for (const std::string& group : groups) {
    if (std::ranges::count(cases, group, &Case::group) == 0) fail(path, " has no group ", group);
  }
  if (cases.empty()) fail(path, " has no cases");
  return cases;
}

Targets read_targets(const std::string& cases_path) {
  const auto path = std::filesystem::path(cases_path).replace_filename("targets.tsv");
  Targets targets;
  if (!std::filesystem::exists(path)) return targets;
  read_lines(path, [&](const Fields& fields) {
    if (fields.size() < 2) fail("expected 'group target'");
    if (fields[0] != "group") targets[std::string(fields[0])] = number<double>("the target", fields[1]);
  });
  return targets;
}

Problem with_solution_index(Problem problem) {
  if (problem.is("gemm")) {
    problem.function = find_problem(bench_name(*problem.function) + "_ex", problem.types).value().function;
    problem.out_of_place = false;
    problem.step.d = problem.step.c;
    problem.stride.d = problem.stride.c;
  }
  problem.algo = rocblas_gemm_algo_solution_index;
  return problem;
}

}  // namespace rook::client
