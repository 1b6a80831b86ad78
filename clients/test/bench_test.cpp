// Runs rocblas-bench, which lies beside this program, as a user does.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "common/text.hpp"
#include "test/support.hpp"

namespace rook::client {
namespace {

using namespace std::string_literals;

class Bench : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::create_directories(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string read(const char* name) const { return concat(std::ifstream(folder_ / name).rdbuf()); }

  void expect(const std::string& arguments, int status, std::string_view text,
              std::string_view environment = {}) const {
    const auto bench = std::filesystem::read_symlink("/proc/self/exe").replace_filename("rocblas-bench");
    const std::string command = concat("cd ", folder_, " && ", environment, ' ', bench, " >output 2>&1 ", arguments);
    const int ended = std::system(command.c_str());  // NOLINT(bugprone-command-processor): the test's own command
    const std::string output = read("output");
    EXPECT_EQ(WEXITSTATUS(ended), status) << arguments << '\n' << output;
    EXPECT_NE(output.find(text), std::string::npos) << arguments << '\n' << output << "lacks: " << text;
  }

  void expect_of_cases(const std::string& cases, int status, std::string_view text) const {
    std::ofstream(folder_ / "cases.txt") << cases;
    expect("--cases cases.txt --round_ms 0", status, text);
  }

  void expect_of_yaml(const std::string& yaml, int status, std::string_view text) const {
    std::ofstream(folder_ / "list.yaml") << yaml;
    expect("--yaml list.yaml -i 1 -j 0", status, text);
  }

  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / concat("rocblas-test-", getpid());
};

// Each start on a GPU takes about a second, and parsing is the same on every back end.
class BenchInput : public Bench {
 protected:
  void SetUp() override {
    if (on_gpu()) GTEST_SKIP();
    Bench::SetUp();
  }
};

// A wrong alpha gives the wrong sign, or a NaN, in place of an infinity.
TEST(Verification, TellsInfinitiesAndNanApart) {
  const Handle handle;
  Problem p = with(problem("scal", "d"), {{"n", 1}});
  p.alpha = 2;
  for (const bool traces : {false, true}) {
    for (const double alpha : {2.0, -2.0, double{NAN}}) {
      Trial trial(p, [](Slot, int64_t, int64_t, Value) { return HUGE_VAL; });
      trial.traces_non_finite = traces;
      Call call = trial.call();
      call["alpha"] = Word::to(&alpha);
      check(call(handle));
      EXPECT_EQ(trial.verify().fault.empty(), alpha == 2) << alpha << ", " << traces;
    }
    Trial of_nan(p, [](Slot, int64_t, int64_t, Value) { return NAN; });
    of_nan.traces_non_finite = traces;
    EXPECT_EQ(of_nan.verify().fault, "");
    const double infinity = HUGE_VAL;
    copy_bytes(of_nan.call()["x"], &infinity, sizeof infinity);
    EXPECT_NE(of_nan.verify().fault, "") << traces;
  }
}

TEST_F(Bench, PrintsRocblasColumns) {
  expect("-f gemm -r c -m 130 -n 3 -k 4 --alpha 1 --alphai 2 -v 1", 0,
         "transA,transB,M,N,K,alpha,lda,beta,ldb,ldc,cold_iters,hot_iters,rocblas-Gflops,us,CPU-Gflops,CPU-us,norm_"
         "error_1\n"
         "N,N,130,3,4,(1: 2),130,(0: 0),128,130, 2, 10, ");
}

TEST_F(BenchInput, BannerNamesTheBuild) {
  std::array<char, 64> version{};
  check(rocblas_get_version_string(version.data(), version.size()));
  for (const char* arguments : {"--version", "-f scal"})
    expect(arguments, 0, concat("rocBLAS version: ", version.data(), '\n'));
}

TEST_F(BenchInput, NamesWhatIsWrong) {
  expect("--bogus", 255, "Option --bogus is not defined.");
  expect("-f gemmm", 255, "Invalid value for --function gemmm");
  expect("-f scal -r f16_r", 255, "Invalid combination --function scal --a_type f16_r");
  expect("-f scal -r q", 255, "Invalid value for --precision q");
  expect("-f scal --sweep 3", 255, "excludes");
  expect("-f scal --vary 3", 255, "--vary needs --cases or --sweep");
  expect("-f scal -n -1", 255, "cannot be negative");
  expect("-f gemm --transposeA X", 255, "one letter of NTC");
  expect("-f gemm -m 2000000000 -n 2000000000", 255, "GiB of device memory");
  expect("-f gemm_ex --algo 1 --solution_index 4294967297", 255, "does not fit in 32 bits");
  expect("-f axpy --incy 0 -v 1", 255, "With incy = 0, the output has no defined value");
}

TEST_F(BenchInput, SaysThatItsOutputCannotBeWritten) {
  for (const char* arguments : {"-f scal", "--sweep 1 --round_ms 0", "--help", "--version"})
    expect(concat(arguments, " >/dev/full"), 255, "Cannot write the output: No space left on device\n");
  // Here the output fills up half way.
  std::ofstream(folder_ / "list.yaml") << "- {function: sscal, N: [1, 2, 3], incx: [1, 2, 3]}";
  expect("--yaml list.yaml >table", 255, "Cannot write the output: File too large\n", "trap '' XFSZ; ulimit -f 1;");
  EXPECT_EQ(read("output"), "Cannot write the output: File too large\n");
}

TEST_F(BenchInput, NamesFlagsThatHaveNoEffect) {
  expect("--sweep 1 --round_ms 0 -v 1", 0, "--verify has no effect in this mode");
  expect("--sweep 1 --round_ms 0 --pointer_mode device", 0, "--pointer_mode has no effect without -f");
}

TEST_F(BenchInput, DefaultsGiveEveryRoutineWork) {
  expect("-f scal -n 8", 0, "\n8,-1,1,");
  expect("-f rotm_batched -v 1", 0, "norm_error_1");
}

TEST_F(BenchInput, OnlyInputsAreSharedByABatch) {
  const std::string batch = " -m 8 -n 8 -k 8 --batch_count 3 ";
  expect("-f gemm_strided_batched" + batch + "--stride_a 0 --all_solutions --round_ms 0", 0, "solutions: ");
  expect("-f trmm_strided_batched" + batch + "--stride_b 0 -v 1", 0, "stride_b = 0 does not fit");
  expect("-f gemm_strided_batched_ex" + batch + "--stride_c 0 --beta 1 --outofplace -v 1", 0, ",128,0,128,16384,3,");
}

TEST_F(BenchInput, MalformedVariablesGetAMessage) {
  for (const char* name : {"LAYER", "CHECK_NUMERICS", "DEVICE_MEMORY_SIZE", "DEFAULT_ATOMICS_MODE", "FORCE_FMA"}) {
    for (const char* value : {"yes", "-1", "32M", "99999999999999999999"}) {
      const std::string setting = concat("ROCBLAS_", name, '=', value);
      expect("-f scal -v 1", 0, concat("rookBLAS: ignoring ", setting, ": it must be a whole number"), setting);
    }
  }
  expect("-f scal", 255, "rocblas_status_memory_error", "ROCBLAS_DEVICE_MEMORY_SIZE=0x7fffffffffffffff");
  for (const char* name : {"CHIP", "DEVICES", "MAX_BLOCKS"})
    expect("-f scal", 255, concat("MINIHIP_", name, " is '-1', but must be"), concat("MINIHIP_", name, "=-1"));
}

TEST_F(BenchInput, ReadsCasesAsPeopleSaveThem) {
  expect_of_cases("\xEF\xBB\xBF# a comment\r\n\r\nmine\ts  scal\tinc=2 n=10 # another\r\n", 0, "s scal n=10 inc=2 ");
  expect_of_cases("mine s unknown n=10", 255, "line 1: there is no routine unknown of type s");
  expect_of_cases("\nmine s scal n=1,000\n", 255, "line 2: n must be a whole number, not '1,000'");
  expect_of_cases("mine s scal n=4 m=4\n", 255, "line 1: rocblas_sscal takes no m");
  expect_of_cases("mine s scal inc=1\n", 255, "needs a value for n");
  expect_of_cases("\xFF\xFEm\0i\0"s, 255, "UTF-16");
}

TEST_F(BenchInput, ReadsYamlAsPeopleSaveIt) {
  const std::string axpy = "- { rocblas_function: rocblas_saxpy, N: 010, incx: -2, call_count: 7 }\r\n";
  expect_of_yaml("\xEF\xBB\xBF# a comment\r\n" + axpy, 0, "\n10,1,-2,1, 0, 1, ");
  expect_of_yaml(without(axpy + axpy, "\n"), 0, "from 2 of 2 problems");
  std::string utf16 = "\xFF\xFE";
  for (const char letter : axpy) utf16 += {letter, '\0'};
  expect_of_yaml(utf16, 0, "for 7 calls, from 1 of 1 problems");
  expect_of_yaml("function: gemv\nprecision: z\ntransa: t\nm: [2, 3]\nN: [4, 5]\n", 0, "\nT,3,5,(1: 0),3,");
  expect_of_yaml("- {function: sscal, N: [1, 2, 3, 4, 5], incx: [1, 2], call_count: 3}", 0,
                 "[10/10] rocblas_sscal n=5");
  expect_of_yaml(axpy + "- {function: sgemv, incx: 0}\n" + axpy, 1, "for 14 calls, from 2 of 3 problems");
  expect_of_yaml(axpy + "- {function: sgemm, M: -1, K: -2, lda: -3}\n" + axpy, 1, "for 14 calls, from 2 of 3 problems");
}

TEST_F(BenchInput, NamesTheLineOfBadYaml) {
  for (const auto& [yaml, cause] : {std::pair{"- {function: sscal, N: 1e3}", "n must be a whole number, not '1e3'"},
                                    {"- {function: sscal, call_count: -1}", "call_count must be at least 0"},
                                    {"- {function: sscal, N:1}", "put a space after the colon in 'N:1'"},
                                    {"- {function: sscal, N: }", "'N' needs a value"},
                                    {"- {function: sscal, N: 1, n: 2}", "'n' is given twice"},
                                    {"- {function: sscal, size: 1}", "there is no key 'size'"},
                                    {"- {function: sscale}", "There is no function rocblas_sscale"},
                                    {"- {function: gemm_ex, a_type: i8_r}", "gemm_ex cannot be timed with a_type i8_r"},
                                    {"- {N: 1}", "the key rocblas_function is missing"},
                                    {"- {function: sscal", "invalid YAML at column"},
                                    {"- sscal", "expected a problem"}}) {
    expect_of_yaml(concat("- {function: sscal}\n", yaml), 255, concat("list.yaml, line 2: ", cause));
  }
  expect_of_yaml("# nothing\n", 255, "lists no problem");
}

// A replay of the profile of every function makes the calls that the profile lists.
TEST_F(BenchInput, ProfilesReplay) {
  std::ofstream yaml(folder_ / "all.yaml");
  std::string_view last;
  size_t count = 0;
  for (const Function& function : functions()) {
    if (std::exchange(last, function.family) == function.family) continue;
    Random random = seeded(last);
    for (const Problem& variant : variants(last)) {
      const Problem p = random_problem(variant, random, 8, false);
      const bool typed = std::ranges::count(p.function->parameters, Kind::type, &Parameter::kind) > 0;
      yaml << "- {function: " << p.function->name;
      for (size_t at = 0; typed && at < p.types.size(); ++at)
        yaml << ", " << type_flags[at] << ": " << p.types[at]->name;
      for (const auto key : split("transa transb uplo side diag m n k kl ku batch_count lda ldb ldc ldd incx incy "
                                  "stride_a stride_b stride_c stride_d stride_x stride_y"))
        yaml << ", " << key << ": " << p.text(key);
      yaml << "}\n";
      ++count;
    }
  }
  yaml.close();
  const auto profile_of = [&](const char* input, const char* output, std::string_view text) {
    expect(concat("-i 1 -j 0 --yaml ", input), 0, text, concat("ROCBLAS_LAYER=4 ROCBLAS_LOG_PROFILE_PATH=", output));
    const std::string log = read(output);
    std::set<std::string> calls;
    for (const auto line : split(log, "\n")) calls.emplace(line.substr(0, line.find("call_count")));
    return calls;
  };
  const auto logged = profile_of("all.yaml", "first.yaml", concat("from ", count, " of ", count));
  EXPECT_GT(logged.size(), count * 9 / 10);  // trsm_ex logs as trsm
  EXPECT_EQ(profile_of("first.yaml", "second.yaml", concat("for ", count, " calls")), logged);
}

TEST_F(BenchInput, ScalarStridesReplay) {
  const std::string gemv = "-f gemv_batched -m 5 -n 6 --batch_count 4 --beta 2 --alpha_stride 3 --beta_stride -2 ";
  const char* logged = " --batch_count 4 --alpha_stride 3 --beta_stride -2 --pointer_mode device";
  expect(gemv + "-v 1", 0, "norm_error_1", "ROCBLAS_LAYER=6 ROCBLAS_LOG_BENCH_PATH=log ROCBLAS_LOG_PATH=calls.yaml");
  const std::string log = read("log");
  expect(without(log.substr(0, log.find('\n')), "./rocblas-bench") + " -v 1", 0, logged, "ROCBLAS_LAYER=2");
  expect("--yaml calls.yaml -v 1", 0, logged, "ROCBLAS_LAYER=2");
  expect_of_yaml("- {function: saxpy_batched, batch_count: 3, alpha_stride: 1, norm_check: 1}", 0, "norm_error_1");
  expect(gemv + "--pointer_mode host", 255, "rocblas_status_not_implemented");
  expect(gemv + "--peer other.so", 255, "exclude --peer");
}

TEST_F(BenchInput, FlagsWithoutANameAreLoggedAsGiven) {
  for (const char* flags : {"1", "6", "4096"}) {
    const std::string call = concat("-f gemm_ex -m 2 -n 2 -k 2 -i 1 -j 0 --flags ", flags);
    expect(call, 0, concat(",f32_r,0,0,", flags, ",atomics_"), "ROCBLAS_LAYER=1");
    expect(call, 0, "rocblas-Gflops", "ROCBLAS_LAYER=4 ROCBLAS_LOG_PROFILE_PATH=calls.yaml");
    expect("--yaml calls.yaml", 0, concat(" --solution_index 0 --flags ", flags, ' '), "ROCBLAS_LAYER=2");
  }
}

TEST_F(BenchInput, AChipWithoutCodeGetsAStatusAndOneLine) {
  for (const char* text : {"rookBLAS: this build has no code for the GPU; rebuild with -DGPU_TARGETS=gfx803\n",
                           "rocblas_create_handle returned rocblas_status_arch_mismatch\n"}) {
    expect("-f scal", 255, text, "MINIHIP_CHIP=gfx803");
  }
}

TEST_F(BenchInput, AmdChipsUseTheirMatrixCores) {
  for (const auto& [chip, plan] : {std::pair{"gfx906", "_fma_"},
                                   {"gfx908", "_mfma_"},
                                   {"gfx90a", "_mfma_"},
                                   {"gfx942", "_mfma_"},
                                   {"gfx950", "_mfma_"},
                                   {"gfx1030", "_fma_"},
                                   {"gfx1100", "_wmma_"},
                                   {"gfx1151", "_wmma_"},
                                   {"gfx1201", "_wmma_"}}) {
    expect("-f gemm -r h -v 1 -i 0 -j 0", 0, plan, concat("ROCBLAS_LAYER=8 MINIHIP_CHIP=", chip));
  }
}

TEST_F(BenchInput, APlanNeedsNoMemory) {
  const std::string huge = "--plan -f gemm -r d -m 262144 -n 262144 -k 262144";
  expect(huge, 0, "rocblas_dgemm: gemm_hopper_mma_f64_", "MINIHIP_CHIP=H200");
  expect(huge + " --all_solutions", 0, "_mfma_f64_", "MINIHIP_CHIP=MI300X");
  expect("--plan -f dot -n 2000000000", 0, "rocblas_sdot: reduce_in_", "MINIHIP_CHIP=B200");
}

TEST_F(BenchInput, APeerIsAnotherLibrary) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer forbids deep binding";
#endif
  const auto ours = std::filesystem::read_symlink("/proc/self/exe").replace_filename("../lib/librocblas.so");
  std::filesystem::copy_file(ours, folder_ / "copy.so");
  const std::string problem = "-f gemm -m 9 -n 8 -k 7 --round_ms 0 --peer ";
  expect(problem + "copy.so", 0, "x\n");
  expect("--sweep 200 --vary 5 --round_ms 0 --peer copy.so", 0, "x over 200 cases");
  expect("--start_up --peer copy.so", 0, "\n| copy.so | ");
  expect(problem + "missing.so", 255, "missing.so: cannot open");
  expect(concat(problem, ours), 255, "is the library that the bench itself uses");
  expect(concat(problem, ours.parent_path() / "libminihip.so"), 255, "has no rocblas_create_handle");
}

// For one function of each family, the line that a failed test prints must run, and so must the line that it logs.
TEST_F(BenchInput, LinesReplay) {
  std::string_view last;
  for (const Function& function : functions()) {
    const auto all = std::exchange(last, function.family) == function.family ? std::vector<Problem>{} : variants(last);
    if (all.empty()) continue;
    Random random = seeded(last);
    const Problem problem = random_problem(random.pick(all), random, 16, false);
    const std::string flags = without(problem.command(), "rocblas-bench");
    expect(flags + " -v 1 -i 1 -j 0", 0, "norm_error_1", "ROCBLAS_LAYER=2 ROCBLAS_LOG_BENCH_PATH=log");
    const std::string log = read("log");
    const std::string logged = without(log.substr(0, log.find('\n')), "./rocblas-bench");
    if (!logged.empty())
      expect(logged + (problem.device_mode ? " --pointer_mode device -v 1" : " -v 1"), 0, "norm_error_1");
  }
}

}  // namespace
}  // namespace rook::client
