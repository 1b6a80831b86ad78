#!/usr/bin/env python3
"""Writes the Fortran modules rocblas_enums and rocblas, from the function table and the hand-written headers."""

import argparse
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from table import functions

HEADERS = Path(__file__).resolve().parent.parent / "include/rocblas/internal"
INTEGERS = {"int64_t": "c_int64_t", "rocblas_stride": "c_int64_t", "size_t": "c_size_t"}


def fortran_type(c_type: str) -> str:
    if "*" in c_type or c_type in ("rocblas_handle", "hipStream_t", "hipEvent_t"):
        return "type(c_ptr)"
    return "logical(c_bool)" if c_type == "bool" else f"integer({INTEGERS.get(c_type, 'c_int')})"


def prototypes() -> list[str]:
    """All but the variadic ones, which Fortran cannot call."""
    text = (HEADERS / "rocblas-auxiliary.h").read_text(encoding="utf-8")
    auxiliary = re.findall(r"ROCBLAS_EXPORT (?:__attribute__\S+ )?([^;.]+);", text)
    return [" ".join(prototype.split()) for prototype in auxiliary] + [function.prototype for function in functions()]


def interface(prototype: str) -> Iterator[str]:
    head, _, tail = prototype.rstrip(")").partition("(")
    result, name = head.rsplit(" ", 1)
    parameters = [parameter.rsplit(" ", 1) for parameter in tail.split(", ") if parameter != "void"]
    kind = "subroutine" if result == "void" else "function"
    opening = f"{kind} {name}({', '.join(parameter for _, parameter in parameters)}) bind(c)"
    yield " &\n".join(textwrap.wrap(opening, 118, initial_indent=" " * 4, subsequent_indent=" " * 8))
    yield "      import"
    if kind == "function":
        yield f"      {fortran_type(result)} :: {name}"
    yield from (f"      {fortran_type(c_type)}, value :: {parameter}" for c_type, parameter in parameters)
    yield f"    end {kind}"


def modules() -> Iterator[str]:
    yield "! Made by tools/generate_fortran.py. Every pointer of the C interface is a type(c_ptr), passed by value."
    yield "module rocblas_enums\n  use, intrinsic :: iso_c_binding\n  implicit none"
    for body in re.findall(r"typedef enum \w+ {(.*?)}", (HEADERS / "rocblas-types.h").read_text("utf-8"), re.DOTALL):
        yield "  enum, bind(c)"
        yield from (f"    enumerator :: {enumerator}" for enumerator in re.findall(r"\w+ = \d+", body))
        yield "  end enum"
    yield "end module\n\nmodule rocblas\n  use rocblas_enums\n  implicit none\n  interface"
    for prototype in prototypes():
        yield from interface(prototype)
    yield "  end interface\nend module"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.parse_args().output.write_text("\n".join(modules()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
