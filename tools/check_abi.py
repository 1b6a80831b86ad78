#!/usr/bin/env python3
"""Fails unless the header, the library's exports and the functions that the tests call are all those of rocBLAS.

Beside them, the library must export the private symbols that rocSOLVER imports, and nothing else.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UNDECLARED = {"rocblas_shutdown"}


def listed() -> set[str]:
    lines = (ROOT / "library/api/abi.txt").read_text(encoding="utf-8").splitlines()
    return {f"rocblas_{name}" for line in lines if not line.startswith("#") for name in line.split()}


def private() -> set[str]:
    return set(re.findall(r"\b_Z\w+", (ROOT / "clients/test/rocsolver_imports.inc").read_text(encoding="utf-8")))


def declared() -> set[str]:
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "include").rglob("*.h"))
    return set(re.findall(r"^(?!#).*ROCBLAS_EXPORT.*?\b(rocblas_\w+)\(", text, re.MULTILINE))


def symbols(binary: Path, which: str) -> set[str]:
    table = subprocess.run(["nm", "--dynamic", which, binary], check=True, capture_output=True, text=True).stdout
    return set(re.findall(r"(\S+)$", table, re.MULTILINE))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("tests", type=Path)
    options = parser.parse_args()
    # The tests link to every compute function of the table, and fail for one that they have no description of.
    found = {
        "declared": declared() ^ UNDECLARED,
        "exported": symbols(options.library, "--defined-only"),
        "tested": {name for name in symbols(options.tests, "--undefined-only") if name.startswith("rocblas_")},
    }
    faults = []
    for what, names in found.items():
        wanted = listed() | private() if what == "exported" else listed()
        faults += [f"{name} is not {what}" for name in sorted(wanted - names)]
        faults += [f"{name} is {what} but not listed" for name in sorted(names - wanted)]
    print("\n".join(faults) or f"All {len(listed())} functions and {len(private())} private symbols agree.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
