"""AMD's file of test cases: a header, then one record of fixed size for each case."""

import contextlib
import functools
import hashlib
import lzma
import math
import re
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

HEADER_SIZE, RECORD_SIZE, TEXT_SIZE = 592, 576, 64
HEADER_SHA256 = "a5df7c4164c790ace00dd5f67791eec4cb9abf35d7f8a1929c08eb69cff98518"  # the header encodes the layout
CATEGORY_AT, DEVICES_AT, DEVICE_POINTER_MODE_AT = 128, 548, 559
RECORD = struct.Struct("<64s64s64s96x6q8x3q16x8q20xI20s16x4sI60x")
TYPE_LETTERS = bytes.maketrans(bytes([150, 151, 152, 154, 155, 160, 162, 168, 169]), b"hsdcz8ibB")
SCANNED = -999  # a size that stands for the record's scan value

# For each level, the sizes whose product is a case's work, and the families that use them.
# S is the order of the square operand: M or N by side, and the larger is assumed.
LEVELS = {
    "blas1": {"N": "asum axpy copy dot dotc iamax iamin nrm2 rot rotm scal swap", "": "rotg rotmg"},
    "blas2": {
        "MN": "gbmv gemv ger gerc geru",
        "NN": "hbmv hemv her her2 hpmv hpr hpr2 sbmv spmv spr spr2 symv syr syr2 tbmv tbsv tmpv tpmv tpsv trmv trsv",
    },
    "blas3": {
        "MN": "dgmm geam",
        "MNK": "gemm geam_ex gemm_ex3 gemm_ex_get_solutions",
        "NNN": "trtri",
        "NNK": "gemmt her2k herk herkx syr2k syrk syrkx",
        "MSS": "hemm symm trmm trsm",
    },
    "aux": {
        "MNK": "atomics_mode",
        "MN": "set_get_matrix set_get_matrix_async",
        "N": "set_get_vector set_get_vector_async",
    },
}
SHAPES = {
    family: (level, dimensions)
    for level, groups in LEVELS.items()
    for dimensions, families in groups.items()
    for family in families.split()
}


def text(field: bytes) -> str:
    return field.partition(b"\0")[0].decode()


@functools.cache
def family_of(function: str) -> str:
    return re.sub("_strided|_batched|_bad_arg", "", function)


def shape_of(family: str) -> tuple[str, str]:
    return SHAPES.get(family if family in SHAPES else family.removesuffix("_ex"), ("aux", ""))


def level_of(family: str) -> str:
    return shape_of(family)[0]


class Case:
    """One record. Its number follows its category, which puts it in the name of the test."""

    __slots__ = ("record", "function", "family", "name", "category", "number", "flags", "types", "arch", "api", "sizes")

    def __init__(self, record: bytes) -> None:
        function, name, category, *sizes, flags, types, arch, api = RECORD.unpack(record)
        self.record, self.function, self.name, self.arch = record, text(function), text(name), text(arch)
        self.family = family_of(self.function)
        self.category, _, self.number = text(category).rpartition("_id")
        self.types: str = types[::4].translate(TYPE_LETTERS).decode("latin-1")
        self.sizes: list[int] = sizes
        self.flags: int = flags
        self.api: int = api

    def work(self) -> int:
        """Roughly the multiply-adds, or the elements of the largest operand if those are more."""
        level, dimensions = shape_of(self.family)
        if self.function.endswith("bad_arg") or not dimensions:
            return 0
        values = (abs(self.sizes[-1] if size == SCANNED else size) for size in self.sizes[:-1])
        *strides, m, n, k, lda, ldb, ldc, ldd, incx, incy, batch = values
        extents = [{"M": m, "N": n, "K": k, "S": max(m, n)}[letter] for letter in dimensions]
        step = max(incx, incy) if level == "blas1" else max(lda, ldb, ldc, ldd, incx, incy)
        work = max(math.prod(max(extent, 1) for extent in extents), step * max(extents))
        if "strided" in self.function:
            work = max(work, *strides)
        return work * max(batch, 1) if "batched" in self.function else work

    def record_to_run(self, one_device: bool) -> bytes:
        record = bytearray(self.record)
        if one_device:
            record[DEVICES_AT] = min(record[DEVICES_AT], 1)
        if self.function == "gemm_strided_batched_ex":  # its test compares no results without this
            record[DEVICE_POINTER_MODE_AT] = 1
        return bytes(record)


def read(path: Path) -> Iterator[Case]:
    with lzma.open(path) as records:
        while record := records.read(RECORD_SIZE):
            yield Case(record)


def split(data: BinaryIO, folder: Path) -> None:
    """Numbers the records, and stores them in a file FAMILY.CATEGORY.xz each."""
    header = data.read(HEADER_SIZE)
    if hashlib.sha256(header).hexdigest() != HEADER_SHA256:
        sys.exit("The layout of the file of cases is not that of rocBLAS 6.4.4.")
    folder.mkdir()
    (folder / "header").write_bytes(header)
    with contextlib.ExitStack() as opened:

        @functools.cache
        def file_for(family: str, category: str) -> lzma.LZMAFile:
            return opened.enter_context(lzma.LZMAFile(folder / f"{family}.{category}.xz", "wb", preset=0))

        for number, record in enumerate(iter(lambda: data.read(RECORD_SIZE), b"")):
            before, after = record[:CATEGORY_AT], record[CATEGORY_AT + TEXT_SIZE :]
            category = text(record[CATEGORY_AT : CATEGORY_AT + TEXT_SIZE])
            label = f"{category}_id{number}".encode().ljust(TEXT_SIZE, b"\0")
            file_for(family_of(text(record[:TEXT_SIZE])), category).write(before + label + after)
