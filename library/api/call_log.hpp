// The trace, bench and profile lines of one call, built by a walk over its description.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/checks.hpp"
#include "api/log.hpp"

namespace rook {

// The fields of one line. Each is known by its rocblas-bench flag, without the dashes.
class Fields {
 public:
  using Ids = std::initializer_list<std::string_view>;

  struct Field {
    std::string id, label, text;
  };

  void add(std::string id, std::string text) { all.push_back({id, std::move(id), std::move(text)}); }

  // These skip the ids that the line does not have.
  void move_to_front(Ids ids);
  void move_to_back(Ids ids);
  void erase(Ids ids);
  void relabel(std::string_view id, std::string label);

  std::vector<Field> all;
};

class CallLog {
 public:
  CallLog(Handle& handle, const Entry& entry);

  // The walk, as in Checks.
  void option(Name name, auto value, bool /*allowed*/ = true) { add(name, text_of(value), "'"); }
  void size(Name name, Size size);
  void batch(Size count);
  void type(const char* type_name, Type type);
  void setting(const char* name, Size value) { size({name, name}, value); }
  void setting(const char* name, rocblas_gemm_flags flags);
  void scalar(Name name, const Scalar& scalar, const char* type_name = nullptr, bool needed = true);
  void scalar_by_address(const Scalar& scalar) { trace.add("", text_of(scalar.pointer)); }
  void operand(OperandName name, const Operand& operand, Shape shape, Use use, const char* type_name = nullptr);

  // For a routine's adjust().
  const Entry& entry;
  std::string name;    // in the trace and the profile
  std::string family;  // in the bench line
  Fields trace, bench, profile;
  bool replayable = true;  // whether there is a bench line
  bool only_traced = false;

  // Replaces the bench line's `-r TYPE`, which is the first operand's type.
  void bench_types(std::initializer_list<std::pair<const char*, Type>> types);
  // Ends the bench line with the three type flags, or with `-r TYPE` if they agree.
  void bench_types_last();
  void drop_prefix() { name.erase(0, sizeof "rocblas"); }
  bool typed() const { return entry.typed; }
  bool host_pointers() const { return handle_.queue.host_pointers; }

  void write() const;
  void write_plan() const;

 private:
  void add(Name name, const std::string& text, std::string_view quote = "");
  std::string traced_arguments() const;
  Fields scalar_strides() const;

  Handle& handle_;
  bool has_precision_;
  int scalar_count_ = 0;
};

}  // namespace rook
