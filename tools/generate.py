#!/usr/bin/env python3
"""Writes a whole file that is made from the function table: the public header, or some of the library's exports."""

import argparse
import itertools
import textwrap
from collections.abc import Iterator
from pathlib import Path

from table import OPERANDS, TABLE, Argument, Function, PrivateForms, functions

NOTICE = "Made by tools/generate.py from library/api/functions.toml. Do not edit."
PRIVATE_ELEMENTS = {"s": "float", "d": "double", "c": "rocblas_complex_num<float>", "z": "rocblas_complex_num<double>"}


def header() -> Iterator[str]:
    yield f"/* {NOTICE} */\n/* clang-format off */"
    yield "#ifndef ROCBLAS_FUNCTIONS_H\n#define ROCBLAS_FUNCTIONS_H\n"
    yield '#include "rocblas-export.h"\n#include "rocblas-types.h"\n'
    yield '#ifdef __cplusplus\nextern "C" {\n#endif'
    for family, members in itertools.groupby(functions(), lambda function: function.family):
        yield "\n" + textwrap.fill(f"/* {family.name}: {family.about} */", 120, subsequent_indent="   ")
        declarations = [f"ROCBLAS_EXPORT {function.prototype};" for function in members]
        yield from ["#ifdef ROCBLAS_BETA_FEATURES_API", *declarations, "#endif"] if family.beta else declarations
    yield "\n#ifdef __cplusplus\n}\n#endif\n\n#endif"


def field(function: Function, argument: Argument) -> str:
    """The initialiser of the description's field that receives the argument."""
    if argument.kind in OPERANDS:
        step, stride, array = argument.step or "1", argument.stride or "0", str(function.form == "batched").lower()
        return f"operand({argument.name}, {argument.datatype}, {step}, {stride}, {array})"
    if argument.kind in ("scalar", "result"):
        return f"{{{argument.name}, {argument.datatype}}}"
    return f"{{{argument.name}, types::none, sizeof *{argument.name}}}" if argument.kind == "index" else argument.name


def opening(header_name: str) -> Iterator[str]:
    library = TABLE.parent.parent
    yield f'// {NOTICE}\n#define ROCBLAS_BETA_FEATURES_API\n#include "{header_name}"'
    yield from (f'#include "{path.relative_to(library)}"' for path in sorted(library.glob("routines/*/*.hpp")))
    yield "\nusing namespace rook;"


def exports() -> Iterator[str]:
    yield from opening("api/call.hpp")
    for function in functions():
        family = function.family
        if family.returns:
            parameters = ", ".join(f"[[maybe_unused]] {p.c_type} {p.name}" for p in function.parameters)
            yield f'\nextern "C" rocblas_status {function.name}({parameters}) {{\n  return {family.returns};\n}}'
            continue
        fields = [f".{argument.name} = {field(function, argument)}" for argument in function.arguments]
        flags = f"{function.wide}, {'_ex' in family.name}".lower()
        entry = f'"{function.name}", "{family.name}", Form::{function.form}, {flags}'
        yield f'\nextern "C" {function.prototype} {{\n  static constexpr Entry entry{{{entry}}};'
        yield f"  return call(handle, entry, routines::{family.routine}{{{', '.join([*fields, family.fixed])}}});\n}}"


def private_argument(argument: Argument, forms: PrivateForms) -> tuple[list[str], str]:
    """The parameters that carry the argument in a private form, and the initialiser of its field."""
    name = argument.name
    element = {"R": "RealOf<T>", "U": "U" if forms.has_u else "T"}.get(argument.element, "T")
    if argument.kind in OPERANDS:
        places = [f"Size {name}_offset", f"{{int}} {name}_step"]
        if forms.ld_first and argument.kind == "matrix":
            places.reverse()
        pointer = f"{{to}}<{'' if argument.out else 'const '}T> {name}"
        gap = [f"Size {name}_gap"] if forms.gaps else []
        return [pointer, *places, f"Size {name}_stride", *gap], f"at({name}, {name}_offset, {name}_step, {name}_stride)"
    if argument.kind == "scalar" and forms.scalar_strides:
        return [f"const {element}* {name}", f"Size {name}_stride"], f"scalar({name}, {name}_stride)"
    if argument.kind == "scalar":
        return [f"const {element}* {name}"], f"scalar({name})"
    if argument.kind == "result":
        return [f"T* {name}"], f"{{{name}, type_of<T>}}"
    if argument.kind == "batch":
        return [forms.before_batch, f"{{int}} {name}", "{int} parts" if forms.gaps else ""], name
    return [f"{'{int}' if argument.kind == 'size' else argument.parameters[0].c_type} {name}"], name


def private_forms(function: Function, forms: PrivateForms) -> Iterator[str]:
    family = function.family
    parameters, fields = ["Handle* handle"], []
    for argument in function.arguments:
        carriers, value = private_argument(argument, forms)
        parameters += carriers
        fields.append(f".{argument.name} = {value}")
    signature = ", ".join(filter(None, [*parameters, forms.unused]))
    gaps = [f"{argument.name}_gap" for argument in function.arguments if argument.kind in OPERANDS]
    values = [f"{family.routine}{{{', '.join([*fields, family.fixed])}}}", *([*gaps, "parts"] if forms.gaps else [])]
    for batched, to in ("", "Pointer"), ("_batched", "Array"):
        for suffix, integer in [("", "int"), ("_64", "Size")][: 1 + forms.wide]:
            name = f"rocblas_internal_{family.name}{batched}_template{suffix}"
            yield f"\ntemplate <class T{', class U = T' if forms.has_u else ''}>"
            yield f"rocblas_status {name}({signature.format(to=to, int=integer)}) {{"
            yield f"  return {forms.perform}(handle, {', '.join(values)});\n}}"
            instances = (f"{name}<{PRIVATE_ELEMENTS[letter]}>" for letter in forms.types)
            yield from (f"template decltype({instance}) {instance};" for instance in instances)


def rocsolver() -> Iterator[str]:
    yield from opening("api/rocsolver/perform.hpp")
    yield "using namespace rook::routines;\n\n#pragma GCC visibility push(default)"
    one_of_each = {function.family.name: function for function in functions() if function.form == "batched"}
    for function in one_of_each.values():
        if function.family.private:
            yield from private_forms(function, function.family.private)
    yield "\n#pragma GCC visibility pop"


def main() -> None:
    files = {"header": header, "exports": exports, "rocsolver": rocsolver}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", choices=files)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    options.output.write_text("\n".join(files[options.file]()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
