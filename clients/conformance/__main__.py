"""Runs AMD's prebuilt rocblas-test, or its rocblas-bench, against this library."""

import argparse
import fcntl
import os
import platform
import subprocess
import sys
from pathlib import Path

from .adapter import build_adapter
from .download import fill_cache
from .process import program
from .report import run
from .selection import print_counts, select


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def folder(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rookblas/conformance"
    parser = argparse.ArgumentParser(prog="./run conformance", description=__doc__, allow_abbrev=False)
    parser.add_argument("--list", action="store_true", help="count the chosen and the excluded cases, and run none")
    parser.add_argument("--bench", nargs=argparse.REMAINDER, help="run AMD's rocblas-bench with the flags that follow")

    add = parser.add_argument_group("the cases").add_argument
    add("--category", help="patterns, with commas between them (default: quick)")
    add("--family", default="*", help="patterns, or the levels blas1, blas2, blas3 and aux")
    add("--function", default="*", help="patterns, such as 'gemm_batched,*_bad_arg'")
    add("--case", type=lambda text: text.split(","), help="numbers, from failures.txt")
    add("--max-work", type=float, metavar="N", help="leave out cases of over N multiply-adds or elements")
    add("--sample", type=positive, metavar="N", help="at most N cases of each function")
    add("--seed", type=int, default=0, help="which sample")

    add = parser.add_argument_group("the run").add_argument
    add("--libdir", type=folder, required=True, help="has librocblas.so and libminihip.so; ./run gives the build's")
    add("--out", type=folder, required=True, help="where failures are saved; ./run gives build/BACKEND/conformance")
    add("--jobs", type=positive, default=2, help="processes at once (default: 2)")
    add("--timeout", type=positive, default=600, metavar="SECONDS", help="for each case (default: 600)")
    add("--one-device", action="store_true", help="run the cases for several GPUs on one, instead of skipping them")
    add("--wrap", default="", metavar="COMMAND", help="start the program under this, such as a debugger")

    add = parser.add_argument_group("the download").add_argument
    add("--cache", type=folder, default=str(cache), help="default: ~/.cache/rookblas/conformance")
    add("--mirror", metavar="URI", help="default: apt's Debian mirror")
    add("--suite", default="forky", help="a Debian release that has rocBLAS 6.4.4 (default: forky)")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    if platform.machine() != "x86_64":
        sys.exit("AMD's programs need an x86-64 machine.")
    options.cache.mkdir(parents=True, exist_ok=True)
    with open(options.cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fill_cache(options.cache, options.mirror, options.suite)
        options.adapter = build_adapter(options.cache)
    if options.bench is not None:
        command, environment = program(options, "rocblas-bench")
        os.execvpe(command[0], command + options.bench, environment)
    if options.list:
        print_counts(select(options))
        return 0
    return 0 if run(options, select(options)) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
