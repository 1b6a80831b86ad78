// A wave's instructions that read or write memory.
#pragma once

#include "wave.hpp"

inline Register Wave::stored(const Instruction& i, size_t source, int word) const {
  Register value = vectors[i.sources[source].index + word];
  for (int n = 0; n < value.count() && i.takes_high_half; ++n) value.lane[n] >>= 16;
  return value;
}

inline void Wave::deliver(const Instruction& i, int word, const Value& value) {
  Operand target = i.result;
  target.index += word, target.count = 1;
  if (i.bytes >= 4 || !has(i.name, "_i8", "_i16", "sbyte", "sshort")) return write(target, value);
  write(target, each(value, {}, {}, [&](u64 x, u64, u64) { return extend(x, 8 * i.bytes); }));
}

// The same load of the same place, with no multiplication in between, is a wait for another block.
inline Mark Wave::poll(const Instruction& i, u64 address) {
  Poll& last = polls_[i.number];
  const bool is_repeated = last.address == address && last.multiply_clocks == multiply_clocks_;
  last = {address, is_repeated ? last.repeats + 1 : 0, multiply_clocks_};
  if (last.repeats > 10000) i.fail("is polled without end: the model cannot tell which value ends the wait");
  block_.trace.spins += last.repeats == 1;
  return last.repeats % 2 ? Mark::polled : Mark::none;
}

// Blocks draw from a counter in turn. After partial results, the first draw is a ticket of arrival.
inline Value Wave::atomic(const Instruction& i, u64 address) {
  const int lane = std::countr_zero(active()) % job.lanes;
  Operand given = i.sources[0];
  if (has(i.name, "cmpswap")) {  // it succeeds, so the old value is the expected one: the operand's second half
    given.count /= 2;
    given.index += given.count;
    return read(given, i);
  }
  const bool counts = has(i.name, "_add", "_sub", "_inc", "_dec") && in_workspace(address) && !has(i.name, "_f");
  const u64 step = has(i.name, "_add") ? read(given, i)[lane] : 1;
  if (!counts || !step) return {known_memory.read(address), {.mark = poll(i, address)}};
  const u64 draws = block_.draws[address]++, blocks = u64{job.grid[0]} * job.grid[1] * job.grid[2];
  const bool is_ticket = block_.trace.workspace_written > 0 && (!draws || block_.tickets.contains(i.number));
  if (is_ticket) block_.ticket_is_index = false, block_.tickets.insert(i.number);
  return {(draws * blocks + block_.number) * step, {.mark = is_ticket ? Mark::ticket : Mark::none}};
}

inline void Wave::load_scalar(const Instruction& i) {
  const u64 address =
      low_bits(scalar(i.base, i, "an address"), 48) + scalar(i.scalar_offset, i, "an address") + i.offsets[0];
  const bool is_known = known_memory.holds(address);
  price_.missed = is_known ? 0 : 64;
  if (i.is_atomic) return write(i.result, atomic(i, address));
  if (i.writes) return;
  const Mark mark = !is_known && in_workspace(address) ? poll(i, address) : Mark::none;
  for (int n = 0; n < i.result.count; ++n) {
    deliver(i, n, {known_memory.read(address + 4 * n, std::min(i.bytes, 4)), {.mark = mark}});
  }
}

inline void Wave::access_lds(const Instruction& i, const Register& given) {
  const u64 lanes = active();
  require(i, given.doubt, lanes, "an address");
  price_ = price_lds(given, lanes, i.bytes, i.writes, static_cast<int>(i.offsets[0]));
  if (i.offsets.size() == 2) price_ = {2 * price_.clocks, 2 * price_.least, 2 * price_.bytes};
  Lds& lds = block_.lds;
  if (!i.writes && lds.is_all_data() && i.bytes >= 4) return write_data(i.result);
  const Register addresses = given;  // the result may replace them
  const int words = (i.bytes + 3) / 4, bytes = std::min(i.bytes, 4);
  for (size_t part = 0; part < i.offsets.size(); ++part) {
    for (int word = 0; word < words; ++word) {
      const auto offset = static_cast<u32>(i.offsets[part] + 4 * word);
      Register value = i.writes ? stored(i, part, word) : Register{};
      if (i.writes && !i.is_atomic && lds.is_all_data() && value.is_uniform && Lds::is_data(value[0], bytes)) continue;
      Value old;
      old.spread();
      for_lanes(lanes, [&](int n) {
        if (i.is_atomic || !i.writes) old.lane[n] = lds.read(addresses[n] + offset, bytes, old.doubt);
        if (!i.writes) return;
        Doubt doubt = {value.doubt.lanes >> n & 1 ? ~u64{0} : 0, value.doubt.origin, value.doubt.mark};
        if (i.is_atomic && !i.arithmetic) doubt = unknown_from(i).doubt;
        const u64 fresh = i.is_atomic && i.arithmetic ? i.arithmetic->function(old.lane[n], value[n], 0) : value[n];
        lds.write(addresses[n] + offset, bytes, static_cast<u32>(fresh), doubt);
      });
      if (i.result.file != Operand::vector) continue;
      old.gather(lanes), deliver(i, static_cast<int>(part) * words + word, old);
    }
  }
}

// Spills are followed exactly, and priced as adjacent words that reach the L2 cache.
inline void Wave::access_scratch(const Instruction& i, const Value& addresses) {
  const int bytes = job.lanes * std::max(4, i.bytes);
  price_ = {static_cast<float>(bytes) / job.l2_rate, static_cast<float>(bytes) / cache_rate, bytes, bytes};
  for (int word = 0; word < (i.bytes + 3) / 4; ++word) {
    Value loaded;
    loaded.spread();
    const auto move = [&](u64 lanes, u32 address) {
      Register& slot = scratch_[address + 4 * word];
      if (i.writes) return write_word(slot, stored(i, 0, word), 0, lanes);
      for_lanes(lanes, [&](int n) { loaded.lane[n] = low_bits(slot[n], 8 * i.bytes); });
      loaded.doubt.add({slot.doubt.lanes & lanes, slot.doubt.origin});
    };
    if (addresses.is_uniform) move(active(), static_cast<u32>(addresses[0]));
    if (!addresses.is_uniform) for_lanes(active(), [&](int n) { move(u64{1} << n, static_cast<u32>(addresses[n])); });
    if (!i.writes) loaded.gather(active()), deliver(i, word, loaded);
  }
}

inline void Wave::access(const Instruction& i) {
  const Value index = read(i.address, i);
  u64 lanes = active(), base = lanes ? scalar(i.base, i, "an address") : 0;
  require(i, index.doubt, lanes, "an address");
  bool is_private = i.space == Space::scratch;
  if (i.space == Space::buffer && lanes) {
    const u64 offset = static_cast<u32>(scalar(i.scalar_offset, i, "an address"));
    const u64 size = scalar(scalar_at(i.base.index + 2), i, "a range");
    base = low_bits(base, 48), is_private = base >> 40 == private_aperture >> 40;
    base += is_private ? offset / job.lanes : offset;
    for_lanes(is_private ? 0 : lanes,
              [&](int n) { lanes ^= u64{static_cast<u32>(index[n] + i.offsets[0]) >= size} << n; });
  }
  const bool wraps = i.space == Space::buffer;
  Value addresses = each(index, {}, {}, [&](u64 x, u64, u64) {
    return base + (wraps ? static_cast<u32>(x + i.offsets[0]) : x + i.offsets[0]);
  });
  addresses.gather(lanes);
  const u64 first = lanes ? addresses[std::countr_zero(lanes)] : 0;
  if (is_private || first >> 32 == private_aperture >> 32) return access_scratch(i, addresses);
  if (first >> 32 == shared_aperture >> 32) {
    Register inside;
    write_word(inside, index, 0, job.all_lanes());
    return access_lds(i, inside);
  }

  const bool is_known = lanes && !in_matrix(first) && known_memory.holds(first);
  if (lanes && !is_known && !in_matrix(first) && !in_workspace(first) && first >> 32 != arguments_at >> 32) {
    i.fail("reaches an address outside all allocations: a table or pointer that a kernel wrote reads as zero");
  }
  price_ = block_.is_timed || block_.footprint
               ? price_memory(addresses, lanes, i.bytes, i.writes, block_.cache, block_.footprint)
               : least_price(lanes, i.bytes);
  (i.writes ? block_.trace.bytes_written : block_.trace.bytes_read) += price_.bytes;
  if (i.writes && !i.is_atomic && in_workspace(first)) block_.trace.workspace_written += price_.bytes;
  if (i.result.file != Operand::vector) return;
  if (i.is_atomic) return write(i.result, lanes ? atomic(i, first) : Value{});

  const bool is_data = in_matrix(first) || (!is_known && !addresses.is_uniform && i.bytes != 4);
  if (is_data && i.bytes >= 4) return write_data(i.result);
  const Mark mark = lanes && !is_data && !is_known ? poll(i, first) : Mark::none;
  if (!is_data && !is_known) price_.missed = std::max(price_.missed, lanes ? job.line : 0);
  for (int word = 0; word < (i.bytes + 3) / 4; ++word) {
    const auto at = [&](u64 x, u64, u64) { return known_memory.read(x + 4 * word, std::min(i.bytes, 4)); };
    deliver(i, word, is_known ? each(addresses, {}, {}, at) : Value(is_data ? z16(matrix_word) : 0, {.mark = mark}));
  }
}
