"""Builds the library that stands in for AMD's: adapter.cpp, and a trampoline for each other import of the programs."""

import hashlib
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from .download import PROGRAMS, output

SOURCE = Path(__file__).resolve().with_name("adapter.cpp")
NAME, ALIASES = "librocblas.so.4", ["libamdhip64.so.6", "librocm_smi64.so.1"]

# For x86-64. These swap the stand-in handle for the real one and jump, leaving every other argument in place.
# %r11 holds the function's Forward entry. Forward and Handle are in adapter.cpp.
TAILS = """
.section .note.GNU-stack,"",@progbits
.text
compute: test %rdi, %rdi; jz plain; movb $1, 8(%rdi)
property: test %rdi, %rdi; jz plain; mov (%rdi), %rdi
plain: cmpq $0, (%r11); je 1f; jmp *(%r11)
1: mov %r11, %rdi; jmp adapter_missing@PLT
unavailable: mov $2, %eax; ret
"""
FORWARD_SIZE = 16


def tail_for(name: str) -> str:
    if re.match("hip|rocblas_([gs]et_(vector|matrix)|initialize)", name):  # these take no handle
        return "plain"
    return "property" if re.match("rocblas_[gs]et_", name) else "compute"


def trampolines(names: list[str]) -> str:
    code = [TAILS]
    table: list[str] = []
    for name in names:
        entry = f".globl {name}; .type {name}, @function; {name}:"
        if name.startswith(("rocblas_", "hip")):
            code.append(f"{entry} lea forwards+{FORWARD_SIZE * len(table)}(%rip), %r11; jmp {tail_for(name)}")
            code.append(f'.section .rodata; .L{name}: .asciz "{name}"; .text')
            table.append(f".quad 0, .L{name}")
        elif name.startswith("rsmi_") or "rocblas_internal_" in name:
            code.append(f"{entry} jmp unavailable")  # 2 is "not implemented" to both libraries
    return "\n".join([*code, ".data; .balign 8; .globl forwards; .hidden forwards; forwards:", *table, ".quad 0, 0\n"])


def version_script(imports: dict[str, str]) -> str:
    names: defaultdict[str, str] = defaultdict(str)
    for name, version in imports.items():
        if version.startswith("hip_"):
            names[version] += f"{name}; "
    return "".join(f"{version} {{ {listed}}};\n" for version, listed in names.items())


def symbols(option: str, *binaries: Path) -> dict[str, str]:
    """Names, with their versions."""
    listed = [output("nm", "--format=just-symbols", option, binary) for binary in binaries]
    return {name: version for name, _, version in sorted(s.partition("@") for text in listed for s in text.split())}


def build_adapter(cache: Path) -> Path:
    """Returns its folder, which is named after its sources."""
    target = cache / f"adapter-{hashlib.sha256(Path(__file__).read_bytes() + SOURCE.read_bytes()).hexdigest()[:12]}"
    if target.exists():
        return target
    compiler = os.environ.get("CXX", "g++")
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch, built = Path(name), Path(name, "built")
        output(compiler, "-std=c++20", "-O2", "-Wall", "-Wextra", "-fPIC", "-c", SOURCE, folder=scratch)
        defined = symbols("--defined-only", scratch / "adapter.o")
        imports = symbols("-Du", *(cache / "bin" / program for program in PROGRAMS))
        (scratch / "forwards.s").write_text(trampolines([symbol for symbol in imports if symbol not in defined]))
        (scratch / "versions").write_text(version_script(imports))
        built.mkdir()
        inputs = ["adapter.o", "forwards.s", "-Wl,--version-script=versions", "-ldl"]
        output(compiler, "-shared", *inputs, "-o", built / NAME, folder=scratch)
        for alias in ALIASES:
            (built / alias).symlink_to(NAME)
        built.rename(target)
    return target
