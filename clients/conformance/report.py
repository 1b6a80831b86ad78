"""Runs a selection in parallel, prints a row for each family, and saves the failures."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from .process import CLEAN_EXIT, STOP, Result, launch, run_cases
from .selection import Selection

COLUMNS = ("passed", "failed", "skipped", "excluded")
CASES_A_PROCESS = 500


def print_row(name: str, cells: Mapping[str, object]) -> None:
    print(f"{name:26}" + "".join(f"{cells[column]:>10}" for column in COLUMNS), flush=True)


def save_failures(options: Namespace, family: str, results: list[Result]) -> None:
    """Appends, so that an interrupted run keeps what it found."""
    with open(options.out / "failures.txt", "a") as names, open(options.out / "failures.log", "a") as logs:
        for result in results:
            if result.verdict == "failed":
                cases = f"--case {result.number}" if result.number else f"--category '{options.category or 'quick'}'"
                flags = f"--family {family} {cases}" + (" --one-device" if options.one_device else "")
                print(flags, result.name, result.why, sep="\t", file=names)
                print(result.log, file=logs)


def run(options: Namespace, selection: Selection) -> bool:
    """True if some cases passed and none failed."""
    options.out.mkdir(parents=True, exist_ok=True)
    if not options.case:  # a rerun prints its output, and leaves the list that it came from
        for name in ("failures.txt", "failures.log"):
            (options.out / name).unlink(missing_ok=True)
    log, end = launch(options, [], wrapped=False)
    if end != CLEAN_EXIT or "[=====" not in log:
        sys.exit(f"{log.strip()}\nrocblas-test cannot start with {options.libdir}: {end}")
    count = sum(map(len, selection.chosen.values()))
    print(f"Running {count} cases; {selection.left_out} more are left out by --max-work or --sample.")

    print_row("family", dict(zip(COLUMNS, COLUMNS)))
    total: Counter[str] = Counter()
    notes: Counter[str] = Counter()
    pool = ThreadPoolExecutor(options.jobs)
    try:
        jobs = {
            family: [
                pool.submit(run_cases, options, family, cases[first : first + CASES_A_PROCESS])
                for first in range(0, len(cases), CASES_A_PROCESS)
            ]
            for family, cases in sorted(selection.chosen.items())
        }
        for family in sorted({*jobs, *selection.excluded}):
            results = [result for job in jobs.pop(family, []) for result in job.result()]
            counts = Counter(result.verdict for result in results)
            counts["excluded"] = selection.excluded[family]
            total.update(counts)
            notes.update(f"{result.verdict}: {result.why}" for result in results if result.verdict != "passed")
            if options.case:
                print("".join(result.log for result in results), end="")
            else:
                save_failures(options, family, results)
            print_row(family, counts)
    finally:
        STOP.set()
        pool.shutdown(cancel_futures=True)
    print_row("total", total)
    for note, times in notes.most_common(10):
        print(f"  {times} {note}")
    if total["failed"] and not options.case:
        print(f"{options.out / 'failures.txt'} has the flags that rerun each failure, and failures.log its output.")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return total["passed"] > 0 and total["failed"] == 0
