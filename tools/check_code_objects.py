#!/usr/bin/env python3
"""Checks the AMD code objects inside a built librocblas.so, which needs no GPU. docs/backends.md lists the rules."""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import memory_order
import streaming_loads
from code_objects import PLAIN_BUNDLE, Kernel, Tools, bundles, code_objects, kernels

TYPES = ("float", "double", "Complex<float>", "Complex<double>", "Half", "Bfloat16", "signed char")
# The kernels whose blocks may hand data to each other. The rules of that must not pass for want of anything to check.
SIGNALLING = ("Reduce<", "Gemv<", "TriangleTiles<", "SolveInSteps<", "TrsmBlock<", "Direct<", "amd::Pipelined<")


def instructions(prefix: str, f32: str, f64: str, f16: str, bf16: str, i8: str) -> dict[str, str]:
    return {name: prefix + shape for name, shape in zip(TYPES, (f32, f64, f32, f64, f16, bf16, i8)) if shape}


# Stated apart from the library's own choice. Other targets and types have no matrix instruction.
F32, F64 = "f32_16x16x4f32", "f64_16x16x4f64"
EXPECTED = {
    "gfx908": instructions("v_mfma_", F32, "", "f32_16x16x16f16", "f32_16x16x8bf16", "i32_16x16x16i8"),
    "gfx90a": instructions("v_mfma_", F32, F64, "f32_16x16x16f16", "f32_16x16x16bf16_1k", "i32_16x16x16i8"),
    "gfx94|gfx9-4-": instructions(
        "v_mfma_", "f32_16x16x4_f32", "f64_16x16x4_f64", "f32_16x16x16_f16", "f32_16x16x16_bf16", "i32_16x16x32_i8"
    ),
    "gfx950": instructions(
        "v_mfma_", "f32_16x16x4_f32", "f64_16x16x4_f64", "f32_16x16x32_f16", "f32_16x16x32_bf16", "i32_16x16x64_i8"
    ),
    "gfx11[05-]|gfx12[0-]": instructions(
        "v_wmma_", "", "", "f32_16x16x16_f16", "f32_16x16x16_bf16", "i32_16x16x16_iu8"
    ),
}


def gemm_parts(kernel: Kernel) -> tuple[str, str, bool] | None:
    """A tiled kernel's loop and type, and whether it claims a matrix instruction."""
    found = re.match(rf"(?:amd::)?(Pipelined|Direct|TrsmBlock)<(?:\w+::\w+Loop<)?({'|'.join(TYPES)}), ", kernel.name)
    return (found[1], found[2], bool(re.search("Mfma|Wmma|cdna::", kernel.name))) if found else None


def faults_of(kernel: Kernel, target: str, expected: dict[str, str], allows_flat: bool) -> Iterator[str]:
    facts = kernel.facts
    if facts["vgpr_spill_count"]:
        yield f"spills {facts['vgpr_spill_count']} vector registers"
    if facts["private_segment_fixed_size"] or "s_swappc_b64" in kernel.opcodes:
        yield f"uses {facts['private_segment_fixed_size']} bytes of scratch, or a call"
    if facts["group_segment_fixed_size"] > (160 if target.startswith("gfx950") else 64) << 10:
        yield f"uses {facts['group_segment_fixed_size']} bytes of LDS"
    if facts["wavefront_size"] != (64 if re.match("gfx[89]", target) else 32):
        yield f"has waves of {facts['wavefront_size']} lanes"
    if any(not re.match(r"[a-z]+_\w+$", opcode) for opcode in kernel.opcodes):
        yield "has an instruction that does not decode"
    if any(re.match(r"v_(dual_)?dot2\w*f16", opcode) for opcode in kernel.opcodes):
        yield "has a dot-product instruction, which may flush subnormals"
    yield from sorted(memory_order.faults_of(kernel, target))
    yield from streaming_loads.faults_of(kernel, allows_flat)
    if kernel.name.startswith(SIGNALLING) and not memory_order.signals_of(kernel):
        yield "has no instruction that is known as a signal"
    if parts := gemm_parts(kernel):
        _, element, on_matrix_cores = parts
        wanted = {expected.get(element, "nothing")} if on_matrix_cores else set()
        if on_matrix_cores and target.startswith("gfx90a") and element in ("Half", "Bfloat16"):
            wanted.add(expected["float"])  # for subnormals
        found = {re.sub("_e64$", "", opcode) for opcode in kernel.opcodes if re.match("v_(mfma|wmma)", opcode)}
        if found != wanted:
            yield f"has the matrix instructions {sorted(found)}, not {sorted(wanted)}"


def faults_on(target: str, built: list[Kernel], is_whole: bool, allows_flat: bool) -> Iterator[str]:
    expected: dict[str, str] = next((table for pattern, table in EXPECTED.items() if re.match(pattern, target)), {})
    for kernel in sorted(built, key=lambda each: each.name):
        yield from (f"{kernel.name} {fault}" for fault in faults_of(kernel, target, expected, allows_flat))
    present = {gemm_parts(kernel) for kernel in built}
    for element in TYPES if is_whole else ():
        for loop in "Direct", "Pipelined":
            if (loop, element, element in expected) not in present:
                yield f"no {loop} kernel for {element} uses {expected.get(element, 'FMA')}"


def describe(kernel: Kernel) -> str:
    return (
        "  {vgpr_count:3} vector and {sgpr_count:3} scalar registers, {sgpr_spill_count:3} scalars parked, "
        "{group_segment_fixed_size:6} bytes of LDS: "
    ).format_map(kernel.facts) + kernel.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("--compiler", default="clang++-22", help="the clang whose LLVM tools to use")
    parser.add_argument("--list", action="store_true", help="print every kernel's registers and LDS")
    parser.add_argument("--part", action="store_true", help="the file need not have a GEMM kernel for each type")
    parser.add_argument("--allow-flat", action="store_true", help="for clang before 22, whose scalars take flat loads")
    parser.add_argument("--hip", type=int, default=7, help="the major version of the HIP that must load the file")
    options = parser.parse_args()
    if not options.library.is_file():
        sys.exit(f"There is no file {options.library}")

    by_target: dict[str, list[Kernel]] = defaultdict(list)
    try:
        run = Tools(options.compiler)
        with tempfile.TemporaryDirectory() as folder:
            for bundle in bundles(options.library, run, Path(folder)):
                if options.hip < 7 and not bundle.startswith(PLAIN_BUNDLE):
                    sys.exit(f"{options.library} has a compressed bundle, which HIP 6 may mistake for another")
                for target, code in code_objects(bundle, run, Path(folder)):
                    by_target[target] += (kernel for kernel in kernels(code, run) if kernel.has_body)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Could not read AMD code objects from {options.library}: {error}")

    failed = not by_target
    for target, built in sorted(by_target.items()):
        faults = list(faults_on(target, built, not options.part, options.allow_flat))
        parking = sum(kernel.facts["sgpr_spill_count"] > 0 for kernel in built)
        print(f"{target}: {len(built)} kernels, {len(faults)} faults; {parking} park scalars in vector registers")
        for line in [*(map(describe, built) if options.list else ()), *(f"  FAULT: {fault}" for fault in faults)]:
            print(line)
        failed |= bool(faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
