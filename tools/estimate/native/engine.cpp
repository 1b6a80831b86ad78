// Traces and times blocks of one launch. It answers each line from yardstick/engine.py with a line of JSON.
#include <malloc.h>

#include <iostream>
#include <sstream>

#include "access.hpp"
#include "record.hpp"
#include "timing.hpp"

namespace {

constexpr u64 most_instructions = 400'000'000;

// Runs the first `count` waves to their end, or until the block has read `most_bytes`.
Trace run(Block block, int count, double most_bytes = INFINITY) {
  std::deque<Wave> waves;
  for (int n = 0; n < count; ++n) waves.emplace_back(block, n);
  const u64 limit = count < job.waves() ? most_instructions / 16 : most_instructions;
  for (u64 instructions = 0; block.trace.bytes_read < most_bytes;) {
    u64 reached = UINT64_MAX;
    for (const Wave& wave : waves) {
      if (!wave.has_ended()) reached = std::min(reached, wave.barriers());
    }
    if (reached == UINT64_MAX) break;
    for (Wave& wave : waves) {
      if (wave.has_ended() || wave.awaited() > reached) continue;
      if (instructions > limit) wave.position().fail("is in a loop that does not end in the model");
      instructions += wave.run();
    }
  }
  for (Wave& wave : waves) {
    block.trace.work += wave.work();
    block.trace.waves.push_back(std::move(wave.steps));
  }
  block.trace.first_wave_work = waves[0].work();
  return std::move(block.trace);
}

// The loop is what runs about as often as the instruction with most multiplications, or else with most bytes.
void describe_loop(const Trace& trace, std::ostream& out) {
  std::pair<double, double> most;
  double runs = 1, lead = INFINITY;
  for (size_t n = 1; n < trace.totals.size(); ++n) {
    const Totals& t = trace.totals[n];
    const std::pair<double, double> weight = {t.runs ? t.runs * program.numbered(n).products : 0, t.bytes};
    if (weight > most) most = weight, runs = t.runs;
  }
  std::map<std::string, double> sums;
  for (size_t n = 1; n < trace.totals.size(); ++n) {
    const Totals& t = trace.totals[n];
    if (t.runs < runs / 5) continue;
    const Instruction& i = program.numbered(n);
    const std::string kind = i.products && i.kind == Kind::valu ? "fma" : kind_names[static_cast<int>(i.kind)];
    sums[kind] += t.runs;
    if (i.products) sums["multiply_clocks"] += t.runs * i.clocks, sums["products"] += t.runs * i.products;
    if (i.space == Space::scratch) sums["spills"] += t.runs;
    sums[kind + (i.writes ? "_written" : "_read")] += t.bytes;
    sums[kind + "_clocks"] += t.clocks, sums[kind + "_conflicts"] += t.conflicts, sums["l2_bytes"] += t.missed;
    if (t.leads > t.runs / 2) lead = std::min(lead, t.lead / t.leads);
  }
  out << R"(,"loop":{"passes":)" << runs / job.waves() << R"(,"lead":)" << (std::isinf(lead) ? -1 : lead);
  for (const auto& [key, sum] : sums) out << ",\"" << key << "\":" << sum / runs;
  out << '}';
}

void answer(const std::string& command, std::istream& in, std::ostream& out) {
  static std::deque<Trace> traces;
  if (command == "job") {
    in >> job.chip;
    for (int& rate : job.rates) in >> rate;
    in >> job.simds >> job.chiplets >> job.lds_read_banks >> job.line >> job.l2_rate >> job.latency;
    in >> job.lanes >> job.units >> job.l1_lines >> job.entry;
    for (u32& size : job.grid) in >> size;
    for (u32& size : job.block) in >> size;
    std::string listing;
    std::getline(in >> std::ws, listing);
    program.read(listing);
  } else if (command == "memory") {
    u64 address;
    std::string digits, bytes;
    in >> address >> digits;
    for (size_t at = 0; at < digits.size(); at += 2)
      bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
    known_memory.add(address, bytes);
  } else if (command == "skim") {
    Block block;
    int waves;
    in >> block.number >> waves;
    out << R"("work":)" << run(std::move(block), waves).work;
  } else if (command == "trace") {
    Block block;
    block.is_timed = true;
    in >> block.number >> block.arrives_last;
    const Trace& t = traces.emplace_back(run(std::move(block), job.waves()));
    size_t steps = 0;
    for (const auto& wave : t.waves) steps += wave.size();
    out << R"("number":)" << traces.size() - 1 << R"(,"steps":)" << steps << R"(,"work":)" << t.work
        << R"(,"first_wave_work":)" << t.first_wave_work << R"(,"products":)" << t.products << R"(,"bytes_read":)"
        << t.bytes_read << R"(,"bytes_written":)" << t.bytes_written << R"(,"workspace_written":)"
        << t.workspace_written << R"(,"fences":)" << t.fences << R"(,"spins":)" << t.spins << R"(,"arrivals":)"
        << t.arrivals;
    describe_loop(t, out);
  } else if (command == "footprint") {
    std::unordered_set<u64> lines;
    double most_bytes, bytes = 0;
    in >> most_bytes;
    for (u64 number; in >> number;) {
      Block block;
      block.number = number;
      block.footprint = &lines;
      bytes += run(std::move(block), job.waves(), most_bytes).bytes_read;
    }
    out << R"("share":)" << (bytes ? static_cast<double>(lines.size()) * job.line / bytes : 0);
  } else if (command == "time") {
    size_t resident;
    std::vector<const Trace*> blocks;
    in >> resident;
    for (size_t number; in >> number;) blocks.push_back(&traces.at(number));
    out << R"("clocks":)" << (Unit(blocks, resident, false).clocks() + Unit(blocks, resident, true).clocks()) / 2;
  }
}

}  // namespace

int main() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20), mallopt(M_TRIM_THRESHOLD, 1 << 30);  // each block reuses the last one's memory
  for (std::string line, command; std::getline(std::cin, line);) {
    std::istringstream in(line);
    std::ostringstream out;
    out.precision(12);
    try {
      in >> command;
      answer(command, in, out);
      std::cout << '{' << out.str() << '}' << std::endl;
    } catch (const std::runtime_error& error) {
      std::cout << R"({"error":")" << error.what() << "\"}" << std::endl;
    }
  }
}
