"""Reads the AMD kernels inside a shared library: their metadata and their instructions."""

import re
import struct
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

PADDING = ("s_nop", "s_code_end", "...")
PLAIN_BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"


class Instruction(NamedTuple):
    opcode: str
    operands: str
    address: int


@dataclass
class Kernel:
    name: str
    facts: dict[str, int]
    instructions: list[Instruction]

    @cached_property
    def opcodes(self) -> set[str]:
        return {each.opcode for each in self.instructions if each.opcode not in PADDING}

    @property
    def has_body(self) -> bool:
        return "s_trap" not in self.opcodes or sum(each.opcode not in PADDING for each in self.instructions) > 16


class Tools:
    """LLVM's programs, as the compiler that built the library finds them."""

    def __init__(self, compiler: str) -> None:
        names = ("llvm-objcopy", "llvm-objdump", "llvm-readelf", "llvm-cxxfilt", "clang-offload-bundler")
        self.paths = {n: subprocess.check_output([compiler, f"-print-prog-name={n}"], text=True) for n in names}

    def __call__(self, name: str, *arguments: str | Path, text: str = "") -> str:
        return subprocess.check_output([self.paths[name].strip(), *arguments], input=text, text=True)


def bundle_size(section: bytes) -> int:
    """Of the bundle with which the bytes begin."""
    if not section.startswith(PLAIN_BUNDLE):
        magic, version, _, size = struct.unpack_from("<4sHHI", section)
        if (magic, version) != (b"CCOB", 2):
            raise OSError("a bundle is neither plain nor compressed in format 2")
        return int(size)
    (count,) = struct.unpack_from("<Q", section, len(PLAIN_BUNDLE))
    entry, end = len(PLAIN_BUNDLE) + 8, 0
    for _ in range(count):
        offset, size, name_length = struct.unpack_from("<QQQ", section, entry)
        entry += 24 + name_length
        end = max(end, offset + size)
    return end


def bundles(library: Path, run: Tools, folder: Path) -> Iterator[bytes]:
    """Each source file has one, with a code object for each target."""
    run("llvm-objcopy", f"--dump-section=.hip_fatbin={folder / 'section'}", library, folder / "copy")
    rest = (folder / "section").read_bytes()
    while rest:
        size = bundle_size(rest)
        yield rest[:size]
        rest = rest[size:].lstrip(b"\0")


def code_objects(bundle: bytes, run: Tools, folder: Path) -> Iterator[tuple[str, Path]]:
    (folder / "bundle").write_bytes(bundle)
    source = ("--type=o", f"--input={folder / 'bundle'}")
    for entry in run("clang-offload-bundler", "--list", *source).split():
        if "--gfx" in entry:
            run("clang-offload-bundler", "--unbundle", *source, f"--targets={entry}", f"--output={folder / 'code'}")
            yield entry.partition("--")[2], folder / "code"


def kernels(code: Path, run: Tools) -> Iterator[Kernel]:
    listing = re.split(r"^[0-9a-f]+ <(\w+)>:$", run("llvm-objdump", "-d", code), flags=re.MULTILINE)
    bodies = dict(zip(listing[1::2], listing[2::2]))
    notes = re.split(r"^  - (?=\.)", run("llvm-readelf", "--notes", code), flags=re.MULTILINE)[1:]
    symbols = [re.findall(r"\.symbol: +(\w+)", note)[0] for note in notes]
    for note, symbol, name in zip(notes, symbols, run("llvm-cxxfilt", text="\n".join(symbols)).splitlines()):
        facts = {key: int(value) for key, value in re.findall(r"^ {0,4}\.(\w+): +(\d+)$", note, re.MULTILINE)}
        lines = re.findall(r"^\t(\S+) *(.*?) *// ([0-9A-F]+):", bodies[symbol], re.MULTILINE)
        name = re.sub(r"rook::|\(anonymous namespace\)::", "", name)
        yield Kernel(
            re.sub(r"^void run_kernel<(.*)>\(.*", r"\1", name),
            facts,
            [Instruction(opcode, operands, int(address, 16)) for opcode, operands, address in lines],
        )
