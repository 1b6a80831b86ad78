#!/usr/bin/env python3
"""Writes the clients' table of compute functions (clients/common/function.hpp), made from the function table."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from table import POINTERS, VALUES, Argument, Function, Parameter, functions


def kind(argument: Argument, parameter: Parameter) -> str:
    if parameter.name == argument.name:
        return argument.kind if argument.kind in (*VALUES, *POINTERS) else "other"
    return {argument.step: "step", argument.stride: "stride"}.get(parameter.name, "type")


def parameters(function: Function) -> Iterator[str]:
    names = [parameter.name for parameter in function.parameters[1:]]
    for argument in function.arguments:
        for parameter in argument.parameters:
            datatype = argument.datatype if parameter.name == argument.name else ""
            type_at = names.index(datatype) if datatype in names else -1
            fixed = datatype if datatype and type_at < 0 else "rocblas_datatype_invalid"
            out = "*" in parameter.c_type and not parameter.c_type.startswith("const")
            name = parameter.name.lower()
            yield f'{{"{name}", Kind::{kind(argument, parameter)}, {str(out).lower()}, {fixed}, {type_at}}}'


def source() -> Iterator[str]:
    yield "// Made by tools/generate_clients.py from library/api/functions.toml. Do not edit."
    yield '#define ROCBLAS_BETA_FEATURES_API\n#include "common/function.hpp"\n\nnamespace rook::client {'
    lists: dict[str, str] = {}
    rows = []
    for function in functions():
        listed = lists.setdefault(", ".join(parameters(function)), f"parameters_{len(lists)}")
        words = "".join(f", w[{at}]" for at in range(len(function.parameters) - 1))
        callee = f"(twin ? reinterpret_cast<decltype(&{function.name})>(twin) : {function.name})"
        thunk = f"[](void* twin, rocblas_handle h, const Word* w) {{ return {callee}(h{words}); }}"
        entry = f'"{function.name}", "{function.family.name}", Form::{function.form}, {str(function.wide).lower()}'
        rows.append(f"  {{{entry}, {listed}, {thunk}}},")
    yield from (f"constexpr Parameter {name}[]{{{items}}};" for items, name in lists.items())
    yield from ["constexpr Function table[]{", *rows, "};"]
    yield "std::span<const Function> functions() { return table; }\n}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.parse_args().output.write_text("\n".join(source()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
