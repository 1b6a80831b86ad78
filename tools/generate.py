#!/usr/bin/env python3
"""Writes a whole file that is made from the function table: the public header or the library's exports."""

import argparse
import itertools
import textwrap
from collections.abc import Iterator
from pathlib import Path

from table import OPERANDS, TABLE, Argument, Function, functions

NOTICE = "Made by tools/generate.py from library/api/functions.toml. Do not edit."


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


def exports() -> Iterator[str]:
    library = TABLE.parent.parent
    yield f"// {NOTICE}\n#define ROCBLAS_BETA_FEATURES_API"
    yield '#include "api/call.hpp"'
    yield from (f'#include "{path.relative_to(library)}"' for path in sorted(library.glob("routines/*/*.hpp")))
    yield "\nusing namespace rook;"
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


def main() -> None:
    files = {"header": header, "exports": exports}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", choices=files)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    options.output.write_text("\n".join(files[options.file]()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
