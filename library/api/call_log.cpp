#include "api/call_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace rook {

void Fields::move_to_front(Ids ids) {
  auto front = all.begin();
  for (const auto id : ids) front = std::stable_partition(front, all.end(), [&](const Field& f) { return f.id == id; });
}

void Fields::move_to_back(Ids ids) {
  for (const auto id : ids) std::ranges::stable_partition(all, [&](const Field& field) { return field.id != id; });
}

void Fields::erase(Ids ids) {
  std::erase_if(all, [&](const Field& field) { return is_one_of<std::string_view>(field.id, ids); });
}

void Fields::relabel(std::string_view id, std::string label) {
  if (const auto field = std::ranges::find(all, id, &Field::id); field != all.end()) field->label = std::move(label);
}

CallLog::CallLog(Handle& handle, const Entry& entry)
    : entry(entry), name(entry.name), family(entry.family), handle_(handle), has_precision_(entry.typed) {}

void CallLog::add(Name name, const std::string& text, std::string_view quote) {
  trace.add(name.flag, text);
  bench.add(name.flag, text);
  profile.all.push_back({name.flag, name.key, fmt::format("{0}{1}{0}", quote, text)});
}

void CallLog::size(Name name, Size size) { add(name, text_of(size)); }

void CallLog::batch(Size count) {
  if (entry.form != Form::plain) setting("batch_count", count);
}

void CallLog::type(const char* type_name, Type type) {
  if (entry.typed && type_name != nullptr) add({type_name, type_name}, text_of(type), "\"");
}

void CallLog::setting(const char* name, rocblas_gemm_flags flags) {
  add({name, name}, text_of(flags));
  bench.all.back().text = text_of(Size{flags});
}

void CallLog::scalar(Name name, const Scalar& scalar, const char* type_name, bool needed) {
  ++scalar_count_;
  Scalar known = scalar;
  if (!needed && !host_pointers()) {
    known = Scalar::of(0);
  } else if (scalar.pointer == nullptr || !fetch(handle_.queue, known)) {
    known = {.value = {NAN, is_complex_type(scalar.type) ? NAN : 0}};
  }
  const auto [re, im] = known.value;
  const std::string real = fmt::format("{:g}", re), imaginary = fmt::format("{:g}", im);
  trace.add(name.flag, is_complex_type(scalar.type) ? fmt::format("({},{})", real, imaginary) : real);
  bench.add(name.flag, im == 0 ? real : fmt::format("{} --{}i {}", real, name.flag, imaginary));
  if (name.key != nullptr) {
    profile.add(name.key, known.is(0) ? "0.0" : known.is(1) ? "1.0" : known.is(-1) ? "-1.0" : "2.0");
  }
  type(type_name, scalar.type);
}

void CallLog::operand(OperandName name, const Operand& operand, Shape, Use, const char* type_name) {
  if (!std::exchange(has_precision_, true)) bench.all.insert(bench.all.begin(), {"r", "r", text_of(operand.type)});
  trace.add("", text_of(operand.data));
  type(type_name, operand.type);
  if (name.step != nullptr) setting(name.step, operand.step);
  if (entry.form == Form::strided_batched && name.stride != nullptr) setting(name.stride, operand.stride);
}

void CallLog::bench_types(std::initializer_list<std::pair<const char*, Type>> types) {
  bench.erase({"r"});
  auto position = bench.all.begin();
  for (const auto& [flag, type] : types) position = bench.all.insert(position, {flag, flag, text_of(type)}) + 1;
}

void CallLog::bench_types_last() {
  bench.move_to_back({"a_type", "b_type", "compute_type"});
  const auto flags = std::span(bench.all).last(3);
  if (flags[0].text != flags[1].text || flags[1].text != flags[2].text) return;
  bench.erase({"b_type", "compute_type"});
  bench.relabel("a_type", "r");
}

std::string CallLog::traced_arguments() const {
  std::string line;
  for (const auto& field : trace.all) line += field.text + ',';
  return line + text_of(handle_.atomics_mode);
}

// Whether a stride is used or refused depends on the pointer mode, so that comes too.
Fields CallLog::scalar_strides() const {
  Fields fields;
  if (entry.form == Form::plain) return fields;
  if (scalar_count_ > 0 && handle_.alpha_stride != 0) fields.add("alpha_stride", text_of(handle_.alpha_stride));
  if (scalar_count_ > 1 && handle_.beta_stride != 0) fields.add("beta_stride", text_of(handle_.beta_stride));
  if (!fields.all.empty()) fields.add("pointer_mode", host_pointers() ? "host" : "device");
  return fields;
}

void CallLog::write() const {
  if ((handle_.layers & rocblas_layer_mode_log_trace) != 0) write_log(Log::trace, name + ',' + traced_arguments());
  if (only_traced) return;
  const Fields strides = scalar_strides();

  if ((handle_.layers & rocblas_layer_mode_log_bench) != 0 && replayable) {
    static constexpr const char* forms[] = {"", "_batched", "_strided_batched"};
    std::string function = family;
    function.insert(std::min(function.find("_ex"), function.size()), forms[static_cast<int>(entry.form)]);
    std::string line = fmt::format("./rocblas-bench {}-f {}", entry.wide ? "--api 1 " : "", function);
    for (const Fields* fields : {&bench, &strides}) {
      for (const auto& [id, label, text] : fields->all)
        line += fmt::format(" {}{} {}", label.size() == 1 ? "-" : "--", label, text);
    }
    // Only the mode that is not the bench's default is named. ABI 5 leaves a space in its place.
    const bool allowed = handle_.atomics_mode != rocblas_atomics_not_allowed;
    if (default_atomics_mode() == rocblas_atomics_allowed) {
      line += allowed ? "" : " --atomics_not_allowed";
    } else {
      line += allowed ? " --atomics_allowed" : " ";
    }
    write_log(Log::bench, line);
  }

  if ((handle_.layers & rocblas_layer_mode_log_profile) != 0) {
    std::string line = fmt::format(R"(rocblas_function: "{}", atomics_mode: {})", name, text_of(handle_.atomics_mode));
    for (const Fields* fields : {&profile, &strides}) {
      for (const auto& [id, label, text] : fields->all) line += fmt::format(", {}: {}", label, text);
    }
    write_log(Log::profile, line);
  }
}

void CallLog::write_plan() const {
  const auto& plan = handle_.queue.plan;
  if ((handle_.layers & rocblas_layer_mode_log_internal) == 0 || plan.name == nullptr) return;
  std::string parts = plan.parts > 1 ? fmt::format("_in_{}_parts", plan.parts) : "";
  if (plan.is_stream_k) parts = "_stream_k";
  write_log(Log::trace, fmt::format("rocblas_internal,{}{},{},{}", plan.name, parts, entry.name, traced_arguments()));
}

}  // namespace rook
