// rocblas-bench: its flags, and the choice of a mode.
#include <CLI/CLI.hpp>
#include <cstring>
#include <future>
#include <iostream>

#include "bench/modes.hpp"
#include "common/device.hpp"
#include "common/routine.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

struct Number {
  const char* flags;
  const char* name;  // in a Problem
  int64_t value;
  const char* help;
};

struct Letter {
  const char* flag;
  const char* name;
  std::string value;
  const char* help;
};

struct Options {
  std::string function, precision = "f32_r", initialization = "hpl", pointer_mode, cases, yaml;
  std::array<std::string, 5> types;
  std::vector<Number> numbers{
      {"-m,--sizem", "m", 128, "Rows"},
      {"-n,--sizen", "n", 128, "Columns, or the length of vectors"},
      {"-k,--sizek", "k", 128, "Inner dimension, or band width"},
      {"--kl", "kl", 32, "Diagonals under the main one"},
      {"--ku", "ku", 32, "Diagonals over the main one"},
      {"--batch_count,--batch", "batch_count", 1, "Problems in a batch"},
      {"--lda", "lda", 128, "Leading dimension of A; one that is too small is raised"},
      {"--ldb", "ldb", 128, "Of B"},
      {"--ldc", "ldc", 128, "Of C"},
      {"--ldd", "ldd", 128, "Of D"},
      {"--incx", "incx", 1, "Increment of x"},
      {"--incy", "incy", 1, "Of y"},
      {"--stride_a", "stride_a", 16384, "Batch stride of A"},
      {"--stride_b", "stride_b", 16384, "Of B"},
      {"--stride_c", "stride_c", 16384, "Of C"},
      {"--stride_d", "stride_d", 16384, "Of D"},
      {"--stride_x", "stride_x", 16384, "Of x"},
      {"--stride_y", "stride_y", 16384, "Of y"},
      {"--alpha_stride", "alpha_stride", 0, "Not 0: each member of a batch has its own alpha, in device memory"},
      {"--beta_stride", "beta_stride", 0, "The same for beta"},
      {"--algo", "algo", 0, "gemm_ex: 1 makes --solution_index count"},
      {"--solution_index", "solution_index", 0, "gemm_ex: the plan"},
      {"--flags", "flags", 0, "gemm_ex: rocblas_gemm_flags"},
      {"--geam_ex_op", "geam_ex_op", 0, "0 min_plus, 1 plus_min"},
  };
  std::vector<Letter> letters{
      {"--transposeA", "transa", "N", "N, T or C"},
      {"--transposeB", "transb", "N", "N, T or C"},
      {"--side", "side", "L", "L or R"},
      {"--uplo", "uplo", "U", "U or L"},
      {"--diag", "diag", "N", "N or U"},
  };
  double alpha = 1, alpha_imaginary = 0, beta = 0, beta_imaginary = 0;
  int api = 0, device = 0, parallel_devices = 0;
  bool any_stride = false, out_of_place = false, managed = false, misaligned = false, accuracy = false,
       start_up = false, plan = false;
  int64_t sweep = 0;
  std::vector<std::string> groups;
  std::optional<uint64_t> seed;
  Settings settings;
};

std::string version() {
  std::array<char, 256> text{};
  check(rocblas_get_version_string(text.data(), text.size()));
  return concat("rocBLAS version: ", text.data());
}

void declare_problem(CLI::App& app, Options& o) {
  app.option_defaults()->group("The problem");
  app.add_option("-f,--function", o.function, "Routine: gemm, gemv_batched, gemm_strided_batched_ex, ...");
  app.add_option("-r,--precision", o.precision,
                 "h, s, d, c, z, f16_r, bf16_r, f32_r, f64_r, f32_c, f64_c, i8_r or i32_r");
  for (size_t at = 0; at < type_flags.size(); ++at)
    app.add_option(concat("--", type_flags[at]), o.types[at], "Default: -r");
  for (Number& number : o.numbers) app.add_option(number.flags, number.value, number.help);
  for (Letter& letter : o.letters) app.add_option(letter.flag, letter.value, letter.help);
  app.add_option("--alpha", o.alpha, "Also c of rot");
  app.add_option("--alphai", o.alpha_imaginary, "Its imaginary part");
  app.add_option("--beta", o.beta, "Also s of rot");
  app.add_option("--betai", o.beta_imaginary, "Its imaginary part");
  app.add_option("--initialization,--init", o.initialization,
                 "hpl, rand_int, trig_float, denorm, denorm2, rand_int_zero_one or zero");
  app.add_option("--api", o.api, "0 C, 1 C _64; 2 and 3, Fortran's, call the same")->check(CLI::Range(0, 3));
  app.add_option("--pointer_mode", o.pointer_mode, "Where scalars and results are; by default on the host")
      ->check(CLI::IsMember({"host", "device"}));
  app.add_flag("--any_stride", o.any_stride, "Keep strides that are too small");
  app.add_flag("--outofplace", o.out_of_place,
               "gemm_ex: D apart from C. trmm: C apart from B. trtri: invA apart from A");
  app.add_flag("--misaligned", o.misaligned, "Align pointers to their element only");
  app.add_flag("--HMM", o.managed, "Use managed memory");
}

void declare_run(CLI::App& app, Options& o) {
  Settings& s = o.settings;
  const CLI::Range count(int64_t{0}, INT64_MAX, "");
  app.option_defaults()->group("The run");
  app.add_option("-i,--iters", s.iterations, "Timed calls")->check(count);
  app.add_option("-j,--cold_iters", s.cold_iterations, "Calls before those")->check(count);
  app.add_option("-v,--verify", s.verify, "1: compare with OpenBLAS, and print the error");
  app.add_option("-t,--test", s.test, "1: compare with OpenBLAS");
  app.add_option("--workspace", s.workspace, "Bytes for rocblas_set_workspace")->check(count);
  app.add_option("--math_mode", s.math_mode, "1 is xf32")->check(CLI::Range(0, 1));
  app.add_flag_callback("--atomics_allowed", [&s] { s.atomics = true; }, "The handle's atomics mode");
  app.add_flag_callback("--atomics_not_allowed", [&s] { s.atomics = false; });
  app.add_option("--device", o.device, "The device to run on");
  app.add_option("--parallel_devices", o.parallel_devices, "Run on that many devices at once")
      ->check(CLI::Range(0, 64));
  app.add_option("--flush_batch_count", s.flush_batch_count, "Copies of the operands to cycle through")
      ->check(CLI::Range(int64_t{1}, INT64_MAX, ""));
  app.add_option("--flush_memory_size", s.flush_memory_size, "The same in bytes")
      ->check(count)
      ->excludes("--flush_batch_count");
  app.add_flag("--log_function_name", s.log_function_name, "Print the function's name");
  app.add_flag("--log_datatype", s.log_datatype, "Print the types");
  app.add_flag_callback("-z", [&s] { s.log_function_name = s.log_datatype = true; }, "Print both");
  app.add_flag("--plan", o.plan, "Print the plan, and run nothing");
  app.add_flag("--fortran")->description("Ignored");
  app.add_option("--use_hipblaslt", "Ignored");
  app.add_option("--composite_compute_type", "Ignored");

  app.option_defaults()->group("Beside a peer");
  app.add_option("--peer", s.peer, "Time this library too: cublas, or the path of a librocblas.so");
  auto* cases = app.add_option("--cases", o.cases, "A file of problems, such as clients/bench/cases.txt");
  app.add_option("--group", o.groups, "Only these groups")->delimiter(',')->take_all()->needs(cases)->default_str("");
  auto* sweep =
      app.add_option("--sweep", o.sweep, "That many random problems of all routines")->check(CLI::Range(1, 1000000));
  app.add_option("--vary", o.seed,
                 "A seed: for --sweep, or to move the sizes, transposes, triangles and beta of --cases");
  app.add_option("--round_ms", s.round_ms, "Length of a timed round")->check(CLI::Range(0.0, 1e4));
  app.add_flag("--all_solutions", s.all_solutions, "Also time and check every plan of gemm");
  auto* accuracy = app.add_flag("--accuracy", o.accuracy, "Print the errors of sgemm and cgemm");
  auto* start_up = app.add_flag("--start_up", o.start_up, "Time a first handle and its first sgemm");

  auto* yaml = app.add_option("--yaml", o.yaml, "A file of problems, such as a profile log")->group("The run");
  for (const char* other : {"--peer", "--all_solutions", "--parallel_devices"}) yaml->excludes(other);
  app.get_option("--plan")->excludes(yaml, accuracy, start_up)->excludes("--peer");
  const std::array modes{app.get_option("-f"), cases, sweep, accuracy, start_up, yaml};
  for (size_t at = 1; at < modes.size(); ++at) {
    for (CLI::Option* earlier : std::span(modes).first(at)) modes[at]->excludes(earlier);
  }
}

const Element& type_named(std::string_view flag, const std::string& name) {
  const Element* type = find_element(name == "i_r32" ? "i32_r" : lower_case(name));  // as rocBLAS's logs spell it
  if (type == nullptr || type->datatype == rocblas_datatype_invalid) fail("Invalid value for --", flag, ' ', name);
  return *type;
}

Problem choose_function(const Options& o) {
  if (o.function.empty()) fail("Give a routine with -f, or a file with --yaml or --cases");
  Types wanted{};
  std::string listed;
  for (size_t at = 0; at < wanted.size(); ++at) {
    const bool given = !o.types[at].empty();
    wanted[at] = &type_named(given ? type_flags[at] : "precision", given ? o.types[at] : o.precision);
    if (given || at == 0) listed += concat(" --", type_flags[at], ' ', wanted[at]->name);
  }
  const bool wide = o.api % 2 == 1;
  if (const auto problem = find_problem(o.function, wanted, wide)) return *problem;
  const auto named = [&](const Function& function) {
    return bench_name(function) == o.function && find_routine(function.family) != nullptr;
  };
  if (std::ranges::none_of(functions(), named)) fail("Invalid value for --function ", o.function);
  fail("Invalid combination --function ", o.function, listed, wide ? " --api 1" : "");
}

// Leading dimensions and strides that are too small are raised, but the members of an input may overlap on request.
void fit(Problem& problem, const Options& o, const CLI::App& app) {
  const bool tight = !o.settings.peer.empty() || o.settings.all_solutions;  // as in a file of cases
  const auto given = [&](std::string_view name) { return app.count(concat("--", name)) > 0; };
  for (const Layout& output : layouts(problem)) {  // one matrix cannot have two leading dimensions
    if (const auto input = output.shape.overwrites) {
      const auto has_step = [&](Slot slot) { return given(concat("ld", letter_of(slot))); };
      if (has_step(*input) && has_step(output.slot) && problem.step[*input] != output.step) problem.out_of_place = true;
    }
  }
  if (tight && problem.is("trmm")) problem.out_of_place = true;
  PerSlot<bool> kept = shareable(problem);
  std::vector<std::string> adjustable;
  for (const Layout& operand : layouts(problem)) {
    if (operand.slot >= Slot::alpha) continue;
    const char letter = letter_of(operand.slot);
    const std::string stride = concat("stride_", letter);
    kept[operand.slot] = o.any_stride || (given(stride) && kept[operand.slot]);
    if (operand.parameter->kind == Kind::matrix) adjustable.push_back(concat("ld", letter));
    if (problem.function->form == Form::strided_batched) adjustable.push_back(stride);
  }
  for (const std::string& name : adjustable) {
    if (tight && !given(name)) problem.set(name, 0);
  }
  const Problem asked = problem;
  problem.fit(kept);
  for (const std::string& name : adjustable) {
    if (problem.get(name) == asked.get(name) || (tight && !given(name))) continue;
    print(concat("rocblas-bench INFO: ", name, " = ", asked.get(name), " does not fit, set ", name, " = ",
                 problem.get(name)));
  }
}

Problem make_problem(const Options& o, const CLI::App& app) {
  Problem problem = choose_function(o);
  for (const Number& number : o.numbers) problem.set(number.name, number.value);
  problem.require_sizes();
  for (const Letter& letter : o.letters) problem.set_letter(letter.name, letter.value);
  if (app.count("--alpha") + app.count("--alphai") > 0) problem.alpha = {o.alpha, o.alpha_imaginary};
  if (app.count("--beta") + app.count("--betai") > 0) problem.beta = {o.beta, o.beta_imaginary};
  problem.initialization = initialization_named(o.initialization);
  problem.device_mode |= problem.has_scalar_strides();
  if (!o.pointer_mode.empty()) problem.device_mode = o.pointer_mode == "device";
  problem.out_of_place = o.out_of_place;
  problem.misaligned = o.misaligned;
  problem.managed = o.managed;
  fit(problem, o, app);
  return problem;
}

void select_device(int device) { check(hipSetDevice(device), concat("Selecting device ", device)); }

// Scripts for AMD's bench pass it flags that it ignores, so these are no error.
void name_ignored_flags(const Options& o, const CLI::App& app) {
  const bool compares = !o.settings.peer.empty() || o.settings.all_solutions || (o.function.empty() && o.yaml.empty());
  const auto unused_in_comparisons = split(
      "--iters --cold_iters --verify --test --math_mode --parallel_devices --flush_batch_count --flush_memory_size "
      "--initialization --misaligned --HMM");
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0) continue;
    const std::string name = option->get_name();
    if (o.function.empty() && option->get_group() == "The problem") {
      std::cerr << concat("rocblas-bench: ", name, " has no effect without -f\n");
    } else if (compares && std::ranges::count(unused_in_comparisons, name) > 0) {
      std::cerr << concat("rocblas-bench: ", name, " has no effect in this mode\n");
    }
  }
}

bool run(const Options& o, const CLI::App& app) {
  name_ignored_flags(o, app);
  select_device(o.device);
  print(concat(version(), "\nBack end: ", backend(), ". Device ", o.device, ": ", device_name(), '.'));
  if (o.seed && o.cases.empty() && o.sweep == 0) fail("--vary needs --cases or --sweep");
  const auto run_cases = [&](const std::vector<Case>& cases, const Targets& targets = {}) {
    return o.plan ? print_plans(cases, o.settings) : compare(cases, targets, o.settings);
  };
  if (o.sweep > 0) return run_cases(draw_cases(o.sweep, o.seed.value_or(1)));
  if (o.start_up) return print_start_up(o.settings);
  if (o.accuracy) return print_accuracy(o.settings);
  if (app.count("--yaml") > 0) return replay(o.yaml, o.settings);
  if (!o.cases.empty()) {
    const Targets targets = o.settings.peer == "cublas" ? read_targets(o.cases) : Targets{};
    return run_cases(read_cases(o.cases, o.groups, o.seed), targets);
  }
  const Problem problem = make_problem(o, app);
  if (!o.settings.peer.empty() || o.settings.all_solutions || o.plan) {
    if (problem.has_scalar_strides())
      fail("--alpha_stride and --beta_stride exclude --peer, --all_solutions and --plan");
    return run_cases({{"-", std::string(problem.function->name), problem}});
  }
  if (o.parallel_devices == 0) return time_problem(problem, o.settings).right;
  std::vector<std::future<bool>> runs(o.parallel_devices);
  for (int device = 0; device < o.parallel_devices; ++device) {
    runs[device] = std::async(std::launch::async, [&, device] {
      select_device(device);
      return time_problem(problem, o.settings).right;
    });
  }
  return std::ranges::all_of(runs, &std::future<bool>::get);
}

int bench(int argc, char** argv) {
  CLI::App app("Times a rocBLAS routine, and checks it against OpenBLAS or a peer.", "rocblas-bench");
  Options options;
  app.allow_extras()->option_defaults()->always_capture_default()->take_last();
  app.set_version_flag("--version", version);
  declare_problem(app, options);
  declare_run(app, options);
  try {
    app.parse(argc, argv);
    if (argc == 1) throw CLI::CallForHelp();
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.view().substr(0, text.view().find_last_not_of('\n') + 1));
    return 0;
  }
  if (!app.remaining().empty()) fail("Option ", app.remaining().front(), " is not defined.");
  return run(options, app) ? 0 : 1;
}

}  // namespace
}  // namespace rook::client

int main(int argc, char** argv) {
  try {
    return rook::client::bench(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  } catch (const rook::client::OutputFailure& failure) {
    std::cerr << "Cannot write the output: " << std::strerror(failure.error) << '\n';
  }
  return 255;
}
