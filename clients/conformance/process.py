"""Starts AMD's programs, and reads verdicts out of what rocblas-test prints."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
from argparse import Namespace
from collections.abc import Iterable
from typing import IO, NamedTuple

from .cases import Case, level_of
from .download import LOADER

EVENT = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] (\S+/\w+?_id(\d+)_\w*)")
USED = "adapter: handle was used\n"
CLEAN_EXIT = "exit status 0"
STOP = threading.Event()


class Result(NamedTuple):
    number: str | None  # of the case; none for a fault outside any
    verdict: str
    name: str
    why: str
    log: str


def program(options: Namespace, name: str, wrapped: bool = True) -> tuple[list[str], dict[str, str]]:
    """The command and environment that start a program with the downloaded loader."""
    path = [options.adapter, options.cache / "lib", options.libdir, os.environ.get("LD_LIBRARY_PATH")]
    search = ":".join(str(folder) for folder in path if folder)
    command = [str(options.cache / "lib" / LOADER), "--library-path", search, str(options.cache / "bin" / name)]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GTEST_")}
    environment["ROOK_CONFORMANCE_LIBDIR"] = str(options.libdir)
    environment.setdefault("ROCBLAS_DEFAULT_ATOMICS_MODE", "1")  # the programs expect ABI 4's default
    return (shlex.split(options.wrap) if wrapped else []) + command, environment


def wait(child: subprocess.Popen[bytes], log: IO[bytes], timeout: int) -> str:
    """Says how the child ended. It times each case itself; this catches a hang outside one."""
    seen = -1
    while child.returncode is None:
        try:
            child.wait(timeout + 5)
        except subprocess.TimeoutExpired:
            seen, before = os.fstat(log.fileno()).st_size, seen
            if seen == before:
                child.kill()
    code = child.returncode
    if code == -signal.SIGINT:
        STOP.set()
    if code >= 0:
        return f"exit status {code}"
    return "timed out" if code == -signal.SIGALRM else str(signal.strsignal(-code))


def launch(options: Namespace, cases: Iterable[Case], wrapped: bool = True) -> tuple[str, str]:
    """Runs one rocblas-test. Returns its output, and how it ended."""
    command, environment = program(options, "rocblas-test", wrapped)
    environment.update(
        GTEST_LISTENER="PASS_LINE_IN_LOG",
        ROCBLAS_TEST_NO_SIGACTION="1",  # its own recovery from a signal leaves locks held and memory corrupt
        ROCBLAS_TEST_TIMEOUT=str(options.timeout),
        ROOK_CONFORMANCE_REPORT_USE="1",
    )
    environment.setdefault("ROCBLAS_CLIENT_ALLOC_AVAILABLE", "1")  # the page cache counts as free memory
    environment.setdefault("OPENBLAS_NUM_THREADS", str(max(1, min(8, len(os.sched_getaffinity(0)) // options.jobs))))
    with tempfile.NamedTemporaryFile(dir=options.out) as data, tempfile.TemporaryFile(dir=options.out) as log:
        data.write((options.cache / "cases/header").read_bytes())
        data.writelines(case.record_to_run(options.one_device) for case in cases)
        data.flush()
        # Without a filter of some kind the program drops the stress cases.
        command += ["--data", data.name, "--gtest_filter=*", "--gtest_color=no"]
        child = subprocess.Popen(
            command, env=environment, cwd=options.out, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        end = wait(child, log, options.timeout)
        log.seek(0)
        return log.read().decode(errors="replace"), end


def judge(family: str, outcome: str, body: str) -> tuple[str, str]:
    """The verdict on a case that ran to its end, and a short reason."""
    if missing := re.search(r"adapter: (missing \w+)", body):
        return "failed", missing[1]
    if outcome == "FAILED":
        status = re.search(r"got [\w ]+ instead of [\w ]+|uncaught exception.*", body)
        return "failed", status[0] if status else "guard bytes overwritten" if "m_guard" in body else "wrong value"
    if outcome == "SKIPPED":
        reason = re.search(r"(?<=Skipped test due to ).+|(?<=Skipped\n).+", body)
        return "skipped", reason[0] if reason else "too few devices"
    if USED not in body and level_of(family) != "aux":
        return "skipped", "the case returns without calling the library"
    return "passed", ""


def read_results(family: str, log: str, end: str, keep_logs: bool) -> tuple[list[Result], bool]:
    """The results of one process, and whether it crashed in a case."""
    results, started = [], None
    for event in EVENT.finditer(log):
        if event[1] == "RUN":
            started = event
        elif started and event[2] == started[2]:
            body = log[started.start() : event.end()] + "\n"
            verdict, why = judge(family, event[1], body)
            kept = body.replace(USED, "") if verdict == "failed" or keep_logs else ""
            results.append(Result(event[3], verdict, event[2], why, kept))
            started = None
    explained = end == CLEAN_EXIT or end == "exit status 1" and "[  FAILED  ]" in log
    if started:
        results.append(Result(started[3], "failed", started[2], f"crashed: {end}", log[started.start() :] + "\n"))
    elif not (explained and re.search(r"^\[=+\] .* ran\.", log, re.MULTILINE)):
        results.append(Result(None, "failed", family, f"outside any case: {end}", log[-4000:] + "\n"))
    return results, started is not None


def run_cases(options: Namespace, family: str, cases: list[Case]) -> list[Result]:
    """Carries on in a new process after each case that crashes. A case that never starts has failed."""
    results: list[Result] = []
    crashed = True
    while cases and crashed and not STOP.is_set():
        found, crashed = read_results(family, *launch(options, cases), keep_logs=bool(options.case))
        results += found
        ended = {result.number for result in found}
        cases = [case for case in cases if case.number not in ended]
    return results + [Result(case.number, "failed", case.function, "never started", "") for case in cases]
