// The trace, bench and profile logs.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "common/text.hpp"
#include "test/environment.hpp"
#include "test/support.hpp"

extern "C" void rocblas_shutdown();

namespace rook::client {
namespace {

using Lines = std::vector<std::string>;
using Format = std::vector<std::string_view>;

std::map<std::string, Format> formats() {
  constexpr std::string_view rows =
#include "test/log_formats.inc"
      ;
  std::map<std::string, Format> all;
  for (const std::string_view row : split(rows, "\n")) {
    const Format format = split(row, "|");
    for (const std::string_view name : split(format[0])) all[concat("rocblas_", name)] = format;
  }
  return all;
}

// Of a function and its _64 form.
std::vector<Problem> variants_of(std::string_view name) {
  std::vector<Problem> all = variants(std::ranges::find(functions(), name, &Function::name)->family);
  std::erase_if(all, [&](const Problem& variant) { return without(variant.function->name, "_64") != name; });
  return all;
}

bool allows_atomics(rocblas_handle handle) {
  rocblas_atomics_mode mode{};
  check(rocblas_get_atomics_mode(handle, &mode));
  return mode == rocblas_atomics_allowed;
}

// The lines that a call must log.
class Expected {
 public:
  Expected(const Problem& problem, Call call, const Format& format, bool atomics_allowed)
      : problem_(problem), call_(std::move(call)), format_(format), atomics_allowed_(atomics_allowed) {}

  Lines lines() {
    const bool hides_alpha = problem_.device_mode && (problem_.is("axpy_ex") || problem_.is("scal_ex"));
    const bool solves = problem_.is("trsv") || problem_.is("tbsv") || problem_.is("tpsv");
    const std::string atomics = atomics_allowed_ ? "atomics_allowed" : "atomics_not_allowed";
    Lines all{concat(name(), ',', filled(without(format_[1], hides_alpha ? "{alpha}," : "|"), false), ',', atomics)};
    if (!hides_alpha && !(solves && problem_.device_mode)) {
      all.push_back(concat("./rocblas-bench ", problem_.function->wide ? "--api 1 " : "", bench_flags(),
                           atomics_allowed_ ? "" : " "));
    }
    all.push_back(concat("- { rocblas_function: \"", name(), "\", atomics_mode: ", atomics,
                         format_[3] == "-" ? "" : ", " + filled(format_[3], false), ", call_count: 1 }"));
    return all;
  }

 private:
  [[nodiscard]] std::string name() const {
    if (const Function& function = *problem_.function; function.family.starts_with("trsm")) {
      const std::string form = without(without(bench_name(function), "trsm"), "_ex");
      return concat("rocblas", form, '_', problem_.types[0]->letter, function.wide ? "trsm_64" : "trsm");
    }
    const bool bare = problem_.is("nrm2_ex") || (problem_.is("scal") && problem_.function->form == Form::batched);
    return without(problem_.function->name, bare ? "rocblas_" : "|");
  }

  std::string bench_flags() {
    std::string flags = filled(format_[2], true);
    if (!problem_.is("scal_ex") && !problem_.is("nrm2_ex")) return flags;
    const std::string_view type = problem_.types[0]->name;
    const size_t at = flags.find(concat("--a_type ", type, " --b_type ", type, " --compute_type ", type));
    return at == std::string::npos ? flags : concat(flags.substr(0, at), "-r ", type);
  }

  std::string filled(std::string_view text, bool for_bench) {
    std::string line;
    for (size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
      const size_t close = text.find('}', open);
      line += text.substr(0, open);
      const std::string_view field = text.substr(open + 1, close - open - 1);
      if (field == "type") {  // of the flag before it
        const std::string flag(split(line, " -").back());
        line += problem_.types.at(std::ranges::find(type_flags, flag) - type_flags.begin())->name;
      } else {
        line += value(field, for_bench);
      }
      text.remove_prefix(close + 1);
    }
    return concat(line, text);
  }

  // rocBLAS spells one parameter in several ways.
  [[nodiscard]] const Parameter& parameter(std::string_view name) const {
    const auto plain = [](std::string_view spelling) {
      const std::string key = lower_case(without(spelling, "_"));
      return key == "transa" ? "trans" : key == "ap" ? "a" : key == "strideap" ? "stridea" : key;
    };
    for (const Parameter& candidate : problem_.function->parameters) {
      if (plain(candidate.name) == plain(name)) return candidate;
    }
    fail(problem_.function->name, " has no parameter ", name);
  }

  std::string value(std::string_view field, bool for_bench) {
    if (field == "prec") return std::string(problem_.types[0]->name);
    if (field == "flags:name") return "none";
    if (field.ends_with(":class")) return "2.0";
    if (field.starts_with('&')) return concat(static_cast<void*>(call_[parameter(field.substr(1)).name]));
    const Parameter& found = parameter(field);
    if (found.is_enum()) return problem_.text(found.name);
    if (found.kind == Kind::type) return std::string(problem_.type_of(found).name);
    if (found.kind != Kind::scalar) return concat(static_cast<int64_t>(call_[found.name]));
    const Value scalar = field == "alpha" ? problem_.alpha : problem_.beta;
    if (!problem_.type_of(found).complex) return concat(scalar.real());
    return for_bench ? concat(scalar.real(), " --", field, "i ", scalar.imag()) : concat(scalar);
  }

  const Problem& problem_;
  Call call_;
  const Format& format_;
  bool atomics_allowed_;
};

// Every number differs from every other, so that no field can stand in for another.
Problem distinctive(const Problem& variant, bool device_mode) {
  Problem p = typical_problem(variant);
  p.device_mode = p.device_mode || device_mode;
  p.alpha = {2, 1};
  p.beta = {3, 4};
  p.step = {11, 12, 13, 14, 6, 7};
  p.stride = {201, 202, 203, 204, 205, 206};
  p.fit();
  return p;
}

rocblas_status swap_nothing(rocblas_handle handle, int step = 1) {
  return rocblas_sswap(handle, 0, nullptr, 1, nullptr, step);
}

class Log : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path_); }

  // Since the last look, with the profile so far.
  Lines new_lines() {
    rocblas_shutdown();
    if (!file_.is_open()) file_.open(path_);
    file_.clear();
    Lines lines;
    for (std::string line; std::getline(file_, line);) lines.push_back(line);
    return lines;
  }

  Lines logged(const Handle& handle, const Trial& trial) {
    handle.set_device_mode(trial.problem.device_mode);
    new_lines();
    check(trial.call()(handle));
    return new_lines();
  }

  // The library empties a file only once, so each test needs its own.
  static inline int tests_run = 0;
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / concat("rocblas-log-", getpid(), '-', tests_run++);
  Variable path_variable_{"ROCBLAS_LOG_PATH", path_};
  std::ifstream file_;
};

TEST_F(Log, LinesAreRocblasLines) {
  const Variable layers("ROCBLAS_LAYER", "7");
  const Handle handle;
  const bool atomics = allows_atomics(handle);
  for (const auto& [name, format] : formats()) {
    for (const Problem& variant : variants_of(name)) {
      if (too_many_failures()) return;
      for (const bool device_mode : {false, true}) {
        const Trial trial(distinctive(variant, device_mode));
        EXPECT_EQ(logged(handle, trial), Expected(trial.problem, trial.call(), format, atomics).lines());
      }
    }
  }
}

// The bench, given a line, logs that same line.
TEST_F(Log, BenchLinesReplay) {
  if (on_gpu()) GTEST_SKIP() << "It starts the bench hundreds of times";
  const Variable layers("ROCBLAS_LAYER", "2");
  const Handle handle;
  Random random = seeded("replay");
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& [name, format] : formats()) {
    if (name != concat("rocblas_", split(format[0]).back()) || too_many_failures()) continue;
    const std::vector<Problem> all = variants_of(name);
    const Problem& variant = all.at(random.between(0, std::ssize(all) - 1));
    const std::string line = logged(handle, Trial(distinctive(variant, false))).at(0);
    const std::string command = concat("cd ", folder, " && ROCBLAS_LOG_BENCH_PATH=/dev/stderr ", line,
                                       " -i 1 -j 0 2>&1 >/dev/null | grep -qxF -- '", line, "'");
    EXPECT_EQ(std::system(command.c_str()), 0) << line;  // NOLINT(bugprone-command-processor): the test's own command
  }
}

TEST_F(Log, ThreadsWriteWholeLinesAndShareAProfile) {
  const Variable layers("ROCBLAS_LAYER", "6");
  std::vector<std::jthread> threads(8);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      const Handle handle;
      for (int call = 0; call < 100; ++call) check(rocblas_sswap(handle, 0, nullptr, 2, nullptr, 3));
    });
  }
  threads.clear();
  const Lines lines = new_lines();
  ASSERT_EQ(lines.size(), 801U);
  EXPECT_TRUE(lines[0].starts_with("./rocblas-bench -f swap -r f32_r -n 0 --incx 2 --incy 3"));
  EXPECT_EQ(std::ranges::count(lines, lines[0]), 800);
  EXPECT_TRUE(lines.back().ends_with("N: 0, incx: 2, incy: 3, call_count: 800 }"));
}

TEST_F(Log, TracesAuxiliaryCallsAndCallsThatFail) {
  const Variable layers("ROCBLAS_LAYER", "1");
  const Variable atomics("ROCBLAS_DEFAULT_ATOMICS_MODE", "0");
  rocblas_handle handle = nullptr;
  check(rocblas_create_handle(&handle));
  EXPECT_EQ(rocblas_saxpy(handle, 1, nullptr, nullptr, 1, nullptr, 1), rocblas_status_invalid_pointer);
  check(rocblas_set_atomics_mode(handle, rocblas_atomics_allowed));
  check(rocblas_destroy_handle(handle));
  EXPECT_EQ(new_lines(),
            (Lines{"rocblas_create_handle,atomics_not_allowed", "rocblas_saxpy,1,nan,0,1,0,1,atomics_not_allowed",
                   "rocblas_set_atomics_mode,atomics_allowed,atomics_not_allowed",
                   "rocblas_destroy_handle,atomics_allowed"}));
}

TEST_F(Log, NewHandleReplacesARemovedFile) {
  const Variable layers("ROCBLAS_LAYER", "2");
  const Handle first;
  std::filesystem::remove(path_);
  const Handle second;
  check(swap_nothing(first));
  EXPECT_EQ(new_lines().size(), 1U);
}

TEST_F(Log, TwoSpellingsOfAPathShareTheFile) {
  const Variable layers("ROCBLAS_LAYER", "3");
  const Variable other("ROCBLAS_LOG_BENCH_PATH", path_.parent_path() / "." / path_.filename());
  const Handle handle;
  new_lines();
  check(swap_nothing(handle));
  const Lines lines = new_lines();
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_TRUE(lines[0].starts_with("rocblas_sswap,0,") && lines[1].starts_with("./rocblas-bench -f swap"));
}

// The children start while another thread logs.
TEST_F(Log, AForkedChildNeitherHangsNorRepeatsTheProfile) {
  const Variable layers("ROCBLAS_LAYER", "4");
  const Handle handle;
  {
    const std::jthread caller([&](const std::stop_token& stop) {
      do {
        check(swap_nothing(handle));
      } while (!stop.stop_requested());
    });
    for (int children = 0; children < 20; ++children) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(60);
        rocblas_shutdown();
        _exit(0);
      }
      int status = -1;
      waitpid(child, &status, 0);
      ASSERT_EQ(status, 0);
    }
  }
  EXPECT_EQ(new_lines().size(), 1U);
}

TEST_F(Log, InternalLayerNamesThePlan) {
  const Variable layers("ROCBLAS_LAYER", "8");
  const Lines lines = logged(Handle(), Trial(with(problem("gemv", "s"), {{"m", 4}, {"n", 50000}})));
  ASSERT_EQ(lines.size(), 1U);
  EXPECT_TRUE(lines[0].starts_with("rocblas_internal,matvec_in_")) << lines[0];
  EXPECT_NE(lines[0].find("_parts,rocblas_sgemv,N,4,50000,"), std::string::npos) << lines[0];
}

TEST_F(Log, EveryCallThatChangesMemoryNamesAPlan) {
  const Variable layers("ROCBLAS_LAYER", "8");
  const Handle handle;
  for (const std::string_view family : described_families()) {
    for (const bool zero_alpha : {false, true}) {
      Problem p = typical_problem(variants(family).front());
      if (zero_alpha) p.alpha = 0;
      Trial trial(p);
      const Lines lines = logged(handle, trial);
      trial.fetch();
      if (std::ranges::none_of(layouts(p), [&](const Layout& each) { return trial.changed(each.slot); })) continue;
      EXPECT_TRUE(lines.size() == 1 && lines[0].starts_with("rocblas_internal,")) << p.command();
    }
  }
}

TEST_F(Log, PathThatCannotBeOpenedGetsOneMessage) {
  const Variable layers("ROCBLAS_LAYER", "7");
  const Variable path("ROCBLAS_LOG_PATH", path_ / "log");
  testing::internal::CaptureStderr();
  for (int handles = 0; handles < 2; ++handles) expect_right(Handle(), typical_problem(problem("axpy", "s")));
  rocblas_shutdown();
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            concat("rookBLAS: not logging to ", path_.string(), "/log: No such file or directory\n"));
}

TEST_F(Log, AFullDiskGetsOneMessage) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // the message comes once in a process
  const Variable path("ROCBLAS_LOG_PATH", "/dev/full");
  const auto use_and_exit = [] {
    for (int handles = 0; handles < 2; ++handles) check(swap_nothing(Handle()));
    std::exit(0);
  };
  for (const char* layer : {"4", "7"}) {
    const Variable layers("ROCBLAS_LAYER", layer);
    EXPECT_EXIT(use_and_exit(), testing::ExitedWithCode(0),
                "^rookBLAS: not logging to /dev/full: No space left on device\n$");
  }
}

TEST_F(Log, ProfileKeepsTheOrderOfFirstCalls) {
  constexpr int distinct = 1000;
  const Variable layers("ROCBLAS_LAYER", "4");
  on_threads(4, [](int) {
    const Handle handle;
    for (int step = 0; step < distinct; ++step) check(swap_nothing(handle, step));
  });
  Lines lines = new_lines();
  EXPECT_EQ(lines.size(), size_t{distinct});
  for (const std::string& line : lines) ASSERT_TRUE(line.ends_with("call_count: 4 }")) << line;

  const Handle handle;
  for (const int step : {-3, -1, -2, -1}) check(swap_nothing(handle, step));
  lines = new_lines();
  for (std::string& line : lines) line.erase(0, line.find("incy"));
  EXPECT_EQ(lines, (Lines{"incy: -3, call_count: 1 }", "incy: -1, call_count: 2 }", "incy: -2, call_count: 1 }"}));
}

// The status of a child in which the handler of SIGALRM calls exit().
int status_of_child(const std::function<void()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler): as many programs do
    sigevent end_of_a_hang{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
    const itimerspec late{.it_value = {.tv_sec = 60}};
    timer_t timer{};
    timer_create(CLOCK_MONOTONIC, &end_of_a_hang, &timer);
    timer_settime(timer, 0, &late, nullptr);
    work();
    _exit(1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

class LogAtExit : public Log {
 protected:
  void SetUp() override {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "A sanitizer's own work at exit takes locks";
#endif
    if (on_gpu()) GTEST_SKIP() << "A GPU's runtime does not survive a fork";
  }
};

// That includes malloc, where this program's own static destructors would hang. So the child ends before them.
TEST_F(LogAtExit, ASignalMayLandAnywhereInACall) {
  on_threads(2, [](int) {});  // malloc takes its lock only in a process that has had threads
  for (const char* layer : {"1", "2", "4"}) {
    const Variable layers("ROCBLAS_LAYER", layer);
    const Handle handle;
    const auto call_for_ever = [&] {
      std::atexit([] {
        rocblas_shutdown();
        _exit(0);
      });
      swap_nothing(handle);
      ualarm(2000, 0);
      for (int step = 0;; ++step) swap_nothing(handle, step);
    };
    for (int run = 0; run < 30; ++run) {
      new_lines();
      ASSERT_EQ(status_of_child(call_for_ever), 0) << layer;
      EXPECT_NE(new_lines().at(0).find("swap"), std::string::npos) << layer;
    }
  }
}

// The signal lands while a FIFO keeps the library waiting: without a reader in open(), and with an idle one in write().
TEST_F(LogAtExit, ExitHandlersMayCallTheLibrary) {
  const Variable layers("ROCBLAS_LAYER", "4");
  const Handle first;
  const std::string fifo = concat(path_.string(), "-fifo");
  ASSERT_EQ(mkfifo(fifo.c_str(), 0600), 0);
  for (const bool has_reader : {false, true}) {
    const auto get_stuck = [&] {
      std::atexit([] {
        setenv("ROCBLAS_LAYER", "4", 1);
        rocblas_handle last = nullptr;
        rocblas_create_handle(&last);
        swap_nothing(last, 77);
      });
      if (has_reader) open(fifo.c_str(), O_RDWR);
      setenv("ROCBLAS_LAYER", "1", 1);
      setenv("ROCBLAS_LOG_TRACE_PATH", fifo.c_str(), 1);
      alarm(1);
      rocblas_handle handle = nullptr;
      rocblas_create_handle(&handle);
      for (;;) swap_nothing(handle);
    };
    EXPECT_EQ(status_of_child(get_stuck), 0) << has_reader;
    const Lines lines = new_lines();
    EXPECT_TRUE(lines.size() == 1 && lines[0].ends_with("incy: 77, call_count: 1 }")) << has_reader;
  }
  std::filesystem::remove(fifo);
}

// What `work` writes to stderr when that is a small pipe, whose slow reader interrupts it with signals.
Lines through_a_slow_pipe(int flags, const std::function<void()>& work) {
  int ends[2] = {};
  if (pipe(ends) != 0) fail("There is no pipe");
  fcntl(ends[1], F_SETPIPE_SZ, 4096);
  fcntl(ends[1], F_SETFL, flags);
  struct sigaction interrupt{}, before{};
  interrupt.sa_handler = [](int) {};
  sigaction(SIGUSR1, &interrupt, &before);
  const int saved = dup(STDERR_FILENO);
  dup2(ends[1], STDERR_FILENO);
  close(ends[1]);

  std::string text;
  std::thread reader([&, writer = pthread_self()] {
    char bytes[512];
    for (ssize_t count = 0; (count = read(ends[0], bytes, sizeof bytes)) > 0;) {
      text.append(bytes, count);
      pthread_kill(writer, SIGUSR1);
      usleep(500);
    }
  });
  EXPECT_NO_THROW(work());
  dup2(saved, STDERR_FILENO);
  reader.join();
  close(saved);
  close(ends[0]);
  sigaction(SIGUSR1, &before, nullptr);
  const auto lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

TEST_F(Log, InterruptedAndNonBlockingWritesLoseNothing) {
  unsetenv("ROCBLAS_LOG_PATH");
  const auto count_starting = [](const Lines& lines, std::string_view start) {
    return std::ranges::count_if(lines, [&](const std::string& line) { return line.starts_with(start); });
  };
  const Trial scal(with(problem("scal", "s"), {{"n", 1}}));
  for (const int flags : {0, O_NONBLOCK}) {
    const Variable layers("ROCBLAS_LAYER", "6");
    const Variable numerics("ROCBLAS_CHECK_NUMERICS", "1");
    const Handle handle;
    const Variable malformed("ROCBLAS_FORCE_FMA", std::string(20000, 'x'));  // whose message takes several writes
    const Lines lines = through_a_slow_pipe(flags, [&] {
      for (int call = 0; call < 200; ++call) check(scal.call()(handle));
      for (int call = 0; call < 200; ++call) check(swap_nothing(handle, call));
      rocblas_shutdown();
      const Handle warns;
    });
    EXPECT_EQ(count_starting(lines, "./rocblas-bench -f "), 400);
    EXPECT_EQ(count_starting(lines, "Function name:\trocblas_sscal "), 400);
    EXPECT_EQ(count_starting(lines, "- { rocblas_function: "), 201);
    ASSERT_EQ(lines.size(), 1002U);
    EXPECT_TRUE(lines.back() == concat("rookBLAS: ignoring ROCBLAS_FORCE_FMA=", std::string(20000, 'x'),
                                       ": it must be a whole number, zero or more"));
  }
}

}  // namespace
}  // namespace rook::client
