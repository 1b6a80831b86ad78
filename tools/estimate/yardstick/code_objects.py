"""Takes a chip's code object out of a fat binary, and reads its kernels' descriptors, arguments and instructions."""

import ctypes
import functools
import math
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from . import ModelError
from .cache import cached, digest, run
from .chips import Chip

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
BUNDLER, OBJDUMP, READELF = "clang-offload-bundler-22", "llvm-objdump-22", "llvm-readelf-22"

# ELF's numbers.
SHT_PROGBITS, SHT_SYMTAB, SHT_DYNSYM = 1, 2, 11
SHF_ALLOC = 2
STT_FUNC = 2
SECTION_HEADER_BYTES, SYMBOL_BYTES = 64, 24


def image_at(address: int) -> bytes:
    """The bundle or ELF file that starts there, in this process."""

    def number(at: int, size: int = 8) -> int:
        return int.from_bytes(ctypes.string_at(address + at, size), "little")

    if ctypes.string_at(address, 4) == b"CCOB":  # compressed
        version = number(4, 2)
        return ctypes.string_at(address, number(8, 8 if version >= 3 else 4))
    if ctypes.string_at(address, len(BUNDLE)) != BUNDLE:  # ELF, which ends with its table of sections
        table, sections = number(40), number(60, 2)
        return ctypes.string_at(address, table + SECTION_HEADER_BYTES * sections)
    entry, end = len(BUNDLE) + 8, 0
    for _ in range(number(len(BUNDLE))):
        offset, size, name_length = number(entry), number(entry + 8), number(entry + 16)
        entry += 24 + name_length
        end = max(end, offset + size)
    return ctypes.string_at(address, end)


def extract(image: bytes, chip: Chip) -> Path:
    def make(path: Path) -> None:
        if image.startswith(b"\x7fELF"):
            path.write_bytes(image)
            return
        bundle = path.with_name(path.name + ".bundle")
        bundle.write_bytes(image)
        try:
            command = [BUNDLER, "--type=o", f"--input={bundle}"]
            generic = "gfx9-4-generic" if chip.name in ("gfx942", "gfx950") else f"{chip.name[:5]}-generic"
            targets = [t for t in run(*command, "--list").split() if "xnack+" not in t and "sramecc-" not in t]
            found = [t for name in (chip.name, generic) for t in targets if t.partition(":")[0].endswith("-" + name)]
            if not found:
                raise ModelError(f"the library has no code for {chip.name}")
            run(*command, "--unbundle", f"--targets={found[0]}", f"--output={path}")
        finally:
            bundle.unlink()

    return cached(f"{digest(image)}-{chip.name}.co", make)


@dataclass(frozen=True)
class Kernel:
    entry: int
    lds_bytes: int
    lanes: int
    registers: int
    units: int  # the compute units that share a block: 2 on RDNA, unless compiled with -mcumode
    argument_bytes: int
    descriptor: bytes

    def resident_blocks(self, chip: Chip, threads: int, dynamic_lds: int) -> int:
        total, granule, most = (1536 * 32 // self.lanes, 24 * 32 // self.lanes, 16) if chip.is_rdna else (512, 8, 8)
        waves = min(most, total // (math.ceil(self.registers / granule) * granule)) * chip.simds * self.units
        by_lds = chip.lds_bytes * self.units // (max(1, math.ceil((self.lds_bytes + dynamic_lds) / 512)) * 512)
        return min(waves // math.ceil(threads / self.lanes), by_lds)


class Section(NamedTuple):
    name: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int


class Argument(NamedTuple):
    offset: int
    size: int
    kind: str


class Signature(NamedTuple):
    size: int
    arguments: list[Argument]


def signatures_in(notes: str) -> dict[str, Signature]:
    """By the kernel's name, from what `llvm-readelf --notes` prints. It sorts the keys of each argument."""
    signatures = {}
    for note in re.split(r"^  - (?=\.)", notes, flags=re.MULTILINE)[1:]:
        name = re.findall(r"^    \.name: +'?([^'\s]+)", note, re.MULTILINE)[0]
        size = re.findall(r"\.kernarg_segment_size: +(\d+)", note)[0]
        fields = re.findall(r"\.offset: +(\d+).*?\.size: +(\d+).*?\.value_kind: +(\w+)", note, re.DOTALL)
        signatures[name] = Signature(int(size), [Argument(int(at), int(length), kind) for at, length, kind in fields])
    return signatures


class CodeObject:
    def __init__(self, path: Path, chip: Chip) -> None:
        self.path, self.chip, self.elf = path, chip, path.read_bytes()
        table, count = struct.unpack_from("<40xQ12xH", self.elf)
        headers = (table + SECTION_HEADER_BYTES * number for number in range(count))
        self.sections = [Section(*struct.unpack_from("<IIQQQQI", self.elf, at)) for at in headers]
        self.descriptors: dict[str, tuple[int, int]] = {}  # address, and offset in the file
        self.functions: dict[str, tuple[int, int]] = {}  # address and size
        for section in self.sections:
            if section.kind in (SHT_SYMTAB, SHT_DYNSYM):
                self.read_symbols(section)

    def read_symbols(self, table: Section) -> None:
        for at in range(table.offset, table.offset + table.size, SYMBOL_BYTES):
            name_at, info, _, section, address, size = struct.unpack_from("<IBBHQQ", self.elf, at)
            name_at += self.sections[table.link].offset
            name = self.elf[name_at : self.elf.index(0, name_at)].decode()
            if name.endswith(".kd"):
                home = self.sections[section]
                self.descriptors[name.removesuffix(".kd")] = address, address - home.address + home.offset
            elif info & 15 == STT_FUNC:
                self.functions[name] = address, size

    def kernel(self, name: str) -> Kernel:
        address, at = self.descriptors[name]
        lds_bytes, argument_bytes, entry, first, inputs = struct.unpack_from("<I4xI4xq24xI4xH", self.elf, at)
        lanes = 32 if inputs >> 10 & 1 else 64
        registers = ((first & 63) + 1) * (4 if self.chip.is_rdna and lanes == 64 else 8)
        units = 2 if self.chip.is_rdna and first >> 29 & 1 else 1
        return Kernel(address + entry, lds_bytes, lanes, registers, units, argument_bytes, self.elf[at : at + 64])

    @functools.cached_property
    def signatures(self) -> dict[str, Signature]:
        notes = cached(f"{self.path.stem}.notes", lambda path: path.write_text(run(READELF, "--notes", self.path)))
        return signatures_in(notes.read_text())

    def constants(self) -> list[tuple[int, bytes]]:
        """The addresses and contents of small sections of data."""
        read_only = [s for s in self.sections if s.kind == SHT_PROGBITS and s.flags == SHF_ALLOC]
        return [(s.address, self.elf[s.offset : s.offset + s.size]) for s in read_only if s.size < 1 << 18]

    def listing(self, name: str) -> Path:
        """The kernel's instructions, and those of all functions that are not kernels."""
        entry = self.kernel(name).entry
        ends = [self.kernel(other).entry for other in self.descriptors]
        ends += [section.address + section.size for section in self.sections if section.flags & SHF_ALLOC]
        ranges = [(entry, min(end for end in ends if end > entry))]
        callees = [(at, at + size) for f, (at, size) in self.functions.items() if size and f not in self.descriptors]

        def make(path: Path) -> None:
            spans = ([f"--start-address={first}", f"--stop-address={end}"] for first, end in ranges + callees)
            path.write_text("".join(run(OBJDUMP, "-d", *span, self.path) for span in spans))

        return cached(f"{self.path.stem}-{entry:x}.s", make)


@functools.lru_cache(16)
def load(path: Path, chip: Chip) -> CodeObject:
    return CodeObject(path, chip)
