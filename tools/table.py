"""Reads library/api/functions.toml and expands it into the functions of the C interface."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

TABLE = Path(__file__).resolve().parent.parent / "library/api/functions.toml"

# Type letter: the C type and the suffix of its rocblas_datatype.
ELEMENTS = {
    "h": ("rocblas_half", "f16_r"),
    "b": ("rocblas_bfloat16", "bf16_r"),
    "s": ("float", "f32_r"),
    "d": ("double", "f64_r"),
    "c": ("rocblas_float_complex", "f32_c"),
    "z": ("rocblas_double_complex", "f64_c"),
}
VALUES = {
    "op": "rocblas_operation",
    "fill": "rocblas_fill",
    "side": "rocblas_side",
    "diag": "rocblas_diagonal",
    "type": "rocblas_datatype",
    "size": "{int}",
    "batch": "{int}",
}
OPERANDS = ("vector", "matrix", "packed", "blocks", "item")
POINTERS = (*OPERANDS, "scalar", "result", "index")


@dataclass(frozen=True)
class Parameter:
    """One parameter of a C function."""

    c_type: str
    name: str


@dataclass(frozen=True)
class Argument:
    """One argument of a routine, and the C parameters that carry it."""

    kind: str
    name: str
    parameters: tuple[Parameter, ...]
    out: bool = False
    element: str = ""  # for a pointer: T, U, V, R, or the parameter that holds its type
    datatype: str = ""  # for a pointer: a rocblas_datatype enumerator, or the parameter that holds one
    step: str = ""  # the parameter that holds the increment or leading dimension
    stride: str = ""  # the parameter that holds the batch stride


@dataclass(frozen=True)
class PrivateForms:
    """The function templates that rocSOLVER imports. They take the public arguments, and operands' offsets."""

    types: str  # the letters of the instances
    wide: bool = False  # there are _64 forms too
    scalar_strides: bool = False  # each scalar has a batch stride
    has_u: bool = False  # U is a second template parameter
    ld_first: bool = False  # a leading dimension comes before its offset
    gaps: bool = False  # a member holds several matrices, at a gap that follows each operand
    before_batch: str = ""  # the types of parameters that are not used
    unused: str = ""  # the same, at the end; {to} is the kind of pointer, and {int} the size type
    perform: str = "perform"  # in library/api/rocsolver/perform.hpp


@dataclass(frozen=True)
class Family:
    name: str
    about: str
    routine: str
    fixed: str
    beta: bool
    returns: str
    private: PrivateForms | None


@dataclass(frozen=True)
class Function:
    name: str
    family: Family
    form: str  # plain, batched or strided_batched
    wide: bool  # a _64 form
    arguments: tuple[Argument, ...]

    @property
    def parameters(self) -> list[Parameter]:
        return [Parameter("rocblas_handle", "handle"), *(p for a in self.arguments for p in a.parameters)]

    @property
    def prototype(self) -> str:
        return f"rocblas_status {self.name}({', '.join(f'{p.c_type} {p.name}' for p in self.parameters)})"


@dataclass(frozen=True)
class Entry:
    """An argument as the table spells it."""

    out: bool
    kind: str
    name: str
    element: str


def parse(text: str) -> Entry:
    if text == "batch":
        return Entry(False, "batch", "batch_count", "")
    match = re.fullmatch(r"(out )?(.+) (\w+)(?::(\w+))?", text)
    if not match:
        raise ValueError(f"{TABLE.name}: cannot read the argument '{text}'")
    return Entry(bool(match[1]), match[2], match[3], match[4] or "T")


def pointer(entry: Entry, form: str, integer: str, types: dict[str, str], owns_type: bool) -> Argument:
    if entry.kind == "index":
        element, datatype = integer, ""
    elif entry.element in types:
        element, suffix = ELEMENTS[types[entry.element]]
        datatype = f"rocblas_datatype_{suffix}"
    else:
        element, datatype = "void", entry.element
    const = "" if entry.out or entry.kind in ("result", "index") else "const "
    array = " const*" if form == "batched" and entry.kind in OPERANDS and element != "void" else ""
    suffix = entry.name.lower()
    step = {"vector": f"inc{suffix}", "matrix": f"ld{suffix}", "blocks": f"{suffix}_size"}.get(entry.kind, "")
    stride = f"stride_{suffix}" if form == "strided_batched" and entry.kind in OPERANDS else ""
    parameters = [
        Parameter(f"{const}{element}*{array}", entry.name),
        Parameter("rocblas_datatype", datatype if owns_type and element == "void" else ""),
        Parameter(integer, step),
        Parameter("rocblas_stride", stride),
    ]
    named = tuple(p for p in parameters if p.name)
    return Argument(entry.kind, entry.name, named, not const, entry.element, datatype, step, stride)


def arguments(entries: list[Entry], form: str, wide: bool, types: dict[str, str]) -> Iterator[Argument]:
    integer = "int64_t" if wide else "rocblas_int"
    for position, entry in enumerate(entries):
        if entry.kind in POINTERS:
            owns_type = all(entry.element not in (later.element, later.name) for later in entries[position + 1 :])
            yield pointer(entry, form, integer, types, owns_type)
        elif entry.kind != "batch" or form != "plain":
            element = ELEMENTS[types["T"]][0] if types else "void"
            c_type = VALUES.get(entry.kind, entry.kind).format(int=integer, T=element)
            yield Argument(entry.kind, entry.name, (Parameter(c_type, entry.name),))


def expand(name: str, row: dict[str, Any]) -> Iterator[Function]:
    routine = row.get("routine", name.removesuffix("_ex").title().replace("_", ""))
    about = " ".join(row["about"].split())
    private = PrivateForms(**row["rocsolver"]) if "rocsolver" in row else None
    family = Family(name, about, routine, row.get("fixed", ""), row.get("beta", False), row.get("returns", ""), private)
    entries = [parse(text.strip()) for text in row["arguments"].split(",")]
    for spelling in row.get("functions", name).split():
        forms = ["plain"] if spelling.endswith("!") else row.get("forms", "plain batched strided_batched _64").split()
        stem, _, letters = spelling.rstrip("+!").partition(":")
        head, ex, tail = stem.partition("_ex")
        types = {}
        if not ex:
            letters = letters or stem[0]
            types = dict(zip("TUV", letters.ljust(3, letters[0]), strict=True))
            types["R"] = {"c": "s", "z": "d"}.get(letters[0], letters[0])
        for form in forms:
            if form == "_64" or (form == "plain" and spelling.endswith("+")):
                continue
            for wide in ("", "_64") if "_64" in forms else ("",):
                c_name = f"rocblas_{head}{'' if form == 'plain' else '_' + form}{ex}{tail}{wide}"
                yield Function(c_name, family, form, bool(wide), tuple(arguments(entries, form, bool(wide), types)))


def functions() -> list[Function]:
    rows = tomllib.loads(TABLE.read_text(encoding="utf-8"))
    return [function for name, row in rows.items() for function in expand(name, row)]
