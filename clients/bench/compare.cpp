// Times cases beside the peer. docs/bench.md gives the method.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "bench/bench_operands.hpp"
#include "bench/modes.hpp"
#include "bench/peer.hpp"
#include "common/text.hpp"

namespace rook::client {
namespace {

constexpr int rounds = 5;
constexpr double speed_up_cap = 10;

using Calls = std::vector<std::function<void()>>;  // one for each set of operands

// Times back-to-back calls between two events.
class Stopwatch {
 public:
  // Its first short rounds learn how many calls a round needs.
  Stopwatch(Calls calls, hipStream_t stream) : calls_(std::move(calls)), stream_(stream) {
    time(0);
    if (last_us_ < 500) time(1);
  }

  void round(double milliseconds) {
    time(milliseconds);
    rounds_.insert(std::ranges::upper_bound(rounds_, last_us_), last_us_);
  }
  [[nodiscard]] double median_us() const { return rounds_.empty() ? last_us_ : rounds_[rounds_.size() / 2]; }

 private:
  void time(double milliseconds) {
    const int64_t count = std::max<int64_t>(1, std::llround(1000 * milliseconds / last_us_));
    check(hipEventRecord(start_.get(), stream_));
    for (int64_t done = 0; done < count; ++done) {
      next_ = next_ + 1 == calls_.size() ? 0 : next_ + 1;
      calls_[next_]();
    }
    check(hipEventRecord(stop_.get(), stream_));
    check(hipEventSynchronize(stop_.get()), "The device");
    float elapsed = 0;
    check(hipEventElapsedTime(&elapsed, start_.get(), stop_.get()));
    last_us_ = std::max(1000 * elapsed / as_double(count), 0.01);
  }

  Calls calls_;
  hipStream_t stream_;
  Event start_ = make_event(), stop_ = make_event();
  size_t next_ = 0;
  double last_us_ = 1;
  std::vector<double> rounds_;
};

struct Outcome {
  std::optional<double> speed_up;
  bool has_twin = true;  // in the peer
};

class Comparison {
 public:
  explicit Comparison(const Settings& settings) : settings_(settings), handle_(settings.workspace) {
    if (settings.peer.empty()) {
      print(fmt::format("{:<13}{:<50}{:>10}", "group", "case", "us"));
      return;
    }
    peer_ = open_peer(settings.peer, handle_.stream());
    const std::string columns =
        fmt::format("{:<13}{:<50}{:>10}{:>10}{:>9}", "group", "case", "us", "peer us", "speed-up");
    if (backend() != "cuda") {  // the floor is Hopper's
      print(concat("Peer: ", peer_->description, ".\n", columns));
      return;
    }
    bytes_per_us_ = copy_bandwidth();
    print(fmt::format("Peer: {}. Copy bandwidth: {:.2f} TB/s.", peer_->description, bytes_per_us_ / 1e6));
    print(fmt::format("{}{:>10}{:>9}", columns, "floor us", "of floor"));
  }

  // Prints the case's line.
  Outcome run(const Case& next) {
    const std::string name = fmt::format("{:<12} {:<50}", next.group, next.label);
    try {
      return measure(next.problem, name);
    } catch (const std::exception& error) {
      print(concat(name, " FAILED: ", error.what()));
      all_right_ = false;
      check(hipDeviceSynchronize(), "The device");  // some errors leave it unusable
    }
    return {};
  }

  [[nodiscard]] bool all_right() const { return all_right_; }

 private:
  double copy_bandwidth() {
    constexpr size_t bytes = size_t{1} << 30;
    std::byte* memory = arena_.take(2.0 * bytes);
    check(hipMemset(memory, 1, 2 * bytes));
    const auto once = [&] {
      check(hipMemcpyAsync(memory + bytes, memory, bytes, hipMemcpyDeviceToDevice, handle_.stream()));
    };
    Stopwatch watch({once}, handle_.stream());
    for (int round = 0; round < rounds; ++round) watch.round(10);
    return 2.0 * bytes / watch.median_us();
  }

  // The least time that a Hopper GPU could take. It ignores dependencies, so it is far too low for the solves.
  [[nodiscard]] double floor_us(const Problem& problem, const BenchOperands& operands) const {
    static const std::map<char, double> teraflops{{'h', 790}, {'b', 790}, {'i', 1580}, {'s', 132}, {'d', 66}};
    const double flops = problem.routine().work(problem).flops * as_double(problem.batch_count);
    const double computing = flops / (1e6 * teraflops.at(problem.types[0]->real().letter));
    const bool waits = !problem.device_mode && std::ranges::any_of(problem.function->parameters, &Parameter::is_result);
    return std::max({operands.bytes_moved() / bytes_per_us_, computing, 3.0}) + (waits ? 5 : 0);
  }

  [[nodiscard]] Calls our_calls(const Problem& problem, const BenchOperands& operands) const {
    Calls calls;
    for (const Call& call : operands.calls(problem)) {
      calls.emplace_back([call, handle = rocblas_handle{handle_}] {
        if (const rocblas_status status = call(handle); status != rocblas_status_success)
          check(status, call.function->name);
      });
    }
    return calls;
  }

  [[nodiscard]] Calls peer_calls(const Problem& problem, const BenchOperands& operands) const {
    if (!peer_) return {};
    Calls calls;
    for (const Call& call : operands.calls(problem)) calls.push_back(peer_->translate(call));
    peer_->set_device_mode(problem.device_mode);
    try {
      if (calls[0]) calls[0]();
    } catch (const Unsupported&) {
      return {};
    }
    return calls[0] ? calls : Calls{};
  }

  static std::vector<Value> result_of(const Calls& calls, BenchOperands& operands) {
    operands.restore(true);
    calls[0]();
    return operands.sample();
  }

  Outcome measure(const Problem& problem, const std::string& name) {
    BenchOperands operands(problem, arena_);
    handle_.set_device_mode(problem.device_mode);
    const Calls ours = our_calls(problem, operands);
    const Calls theirs = peer_calls(problem, operands);
    const std::vector<Value> our_result = result_of(ours, operands);
    const std::vector<Value> expected = theirs.empty() ? our_result : result_of(theirs, operands);
    const bool agreed = operands.agree(our_result, expected);
    all_right_ = all_right_ && agreed;

    std::vector<Stopwatch> watches;
    watches.emplace_back(ours, handle_.stream());
    if (!theirs.empty()) watches.emplace_back(theirs, handle_.stream());
    for (int round = 0; agreed && round < rounds; ++round) {
      for (Stopwatch& watch : watches) {
        operands.restore();
        watch.round(settings_.round_ms);
      }
    }
    const double us = watches.front().median_us();
    const double peer_us = watches.back().median_us();
    std::string line = fmt::format("{}{:>10.1f}", name, us);
    if (peer_) {
      line += theirs.empty() ? fmt::format("{:>19}", "no such routine")
                             : fmt::format("{:>10.1f}{:>8.2f}x", peer_us, peer_us / us);
    }
    if (bytes_per_us_ > 0) {
      const double floor = floor_us(problem, operands);
      line += fmt::format("{:>10.1f}{:>8.0f}%", floor, 100 * floor / us);
    }
    if (!agreed) line += theirs.empty() ? "  NOT FINITE" : "  DISAGREES with the peer";
    print(line);
    if (settings_.all_solutions && (problem.is("gemm") || problem.is("gemm_ex")))
      print(time_solutions(problem, operands, expected, us));
    return {agreed && !theirs.empty() ? std::optional(peer_us / us) : std::nullopt, !theirs.empty()};
  }

  std::string time_solutions(Problem problem, BenchOperands& operands, const std::vector<Value>& expected,
                             double best_us) {
    problem = with_solution_index(problem);
    std::string line = "  solutions:";
    for (const rocblas_int index : solutions(handle_, operands.calls(problem)[0])) {
      problem.solution_index = index;
      const Calls calls = our_calls(problem, operands);
      const bool agreed = operands.agree(result_of(calls, operands), expected);
      all_right_ = all_right_ && agreed;
      Stopwatch watch(calls, handle_.stream());
      const int wanted = watch.median_us() < 1000 ? 3 : 1;
      for (int round = 0; round < wanted && watch.median_us() < 3 * best_us; ++round)
        watch.round(settings_.round_ms / 10);
      if (agreed) best_us = std::min(best_us, watch.median_us());
      line += fmt::format(" {}={:.1f}{}", index, watch.median_us(), agreed ? "" : "(WRONG)");
    }
    return line;
  }

  const Settings& settings_;
  Handle handle_;
  Arena arena_;
  std::optional<Peer> peer_;
  double bytes_per_us_ = 0;
  bool all_right_ = true;
};

// The geometric mean, which a set has only if every member has a figure.
struct Mean {
  std::string name;
  double logarithms = 0;
  int count = 0;
  int missing = 0;

  void add(std::optional<double> speed_up) {
    ++count;
    missing += speed_up ? 0 : 1;
    logarithms += std::log(std::min(speed_up.value_or(1), speed_up_cap));
  }
  [[nodiscard]] std::optional<double> value() const {
    return missing > 0 ? std::nullopt : std::optional(std::exp(logarithms / count));
  }

  void report(std::string_view members, const Targets& targets) const {
    const auto mean = value();
    std::string line = fmt::format("{:<12} ", name);
    line += mean ? fmt::format("{:.2f}x over {} {}", *mean, count, members)
                 : fmt::format("no mean: {} of {} {} without a speed-up", missing, count, members);
    if (const auto target = targets.find(name); target != targets.end()) {
      line += fmt::format(", target {:.2f}x{}", target->second, mean && *mean < target->second ? ", MISSED" : "");
    }
    print(line);
  }
};

}  // namespace

bool compare(const std::vector<Case>& cases, const Targets& targets, const Settings& settings) {
  Comparison comparison(settings);
  std::vector<Mean> groups;
  std::multimap<double, const Case*> ranked;
  for (const Case& next : cases) {
    const auto [speed_up, has_twin] = comparison.run(next);
    if (!has_twin) continue;
    if (speed_up) ranked.emplace(*speed_up, &next);
    const auto group = std::ranges::find(groups, next.group, &Mean::name);
    (group != groups.end() ? *group : groups.emplace_back(Mean{next.group})).add(speed_up);
  }
  if (!groups.empty() && !settings.peer.empty() && cases.size() > 1) {
    print("\nThe lowest speed-ups:");
    for (const auto& [speed_up, lowest] : ranked | std::views::take(5))
      print(fmt::format("{:.2f}x  {}", speed_up, lowest->problem.command()));
    print("");
    Mean overall{"overall"};
    for (const Mean& group : groups) {
      group.report("cases", targets);
      overall.add(group.value());
    }
    overall.report("groups", targets);
  }
  return comparison.all_right();
}

}  // namespace rook::client
