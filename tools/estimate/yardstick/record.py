"""Records what a library asks of the device for each case. Each chip needs a process of its own."""

import dataclasses
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from . import ModelError, calls
from .cases import Case
from .chips import CHIPS, Chip
from .runtime import Event, Runtime

Run = tuple[int, list[Event]]  # a solution index, or 0 for the library's own choice, and what the call did


def record(library: Path, chip: Chip, cases: list[Case], plans: int = 0) -> list[list[Run]]:
    """The runs of each case: those of its first listed `plans`, or else only the library's own choice."""
    loader = shlex.split(os.environ.get("ESTIMATE_LOADER", ""))  # for a library that needs a newer C library
    with tempfile.NamedTemporaryFile() as result:
        command = [*loader, sys.executable, "-B", "-m", __name__]
        command += [str(library.absolute()), chip.name, str(plans), result.name]
        fields = json.dumps([dataclasses.astuple(case) for case in cases])
        done = subprocess.run(command, cwd=Path(__file__).parent.parent, input=fields, text=True)
        if done.returncode:
            raise ModelError(f"could not call {library} as {chip.name} (exit status {done.returncode})")
        return [[(solution, events) for solution, events in runs] for runs in json.load(result)]


def events_of(case: Case, solution: int, library: calls.Library, runtime: Runtime) -> list[Event]:
    """The second call is the one that counts. What the first one left in memory is kept, free of charge."""
    start = len(runtime.events)
    try:
        library.prepare(case)
        library.multiply(case, solution)
        second = len(runtime.events)
        library.multiply(case, solution)
    except ModelError as error:
        return [*runtime.events[start:], {"kind": "error", "message": str(error)}]
    earlier = [event | {"kind": "earlier"} for event in runtime.events[:second] if event.get("data")]
    return earlier + runtime.events[second:]


def runs_of(case: Case, plans: int, library: calls.Library, runtime: Runtime) -> list[Run]:
    try:
        solutions = library.solutions(case)[:plans] if plans else [0]
    except ModelError as error:
        return [(0, [{"kind": "error", "message": str(error)}])]
    return [(solution, events_of(case, solution, library, runtime)) for solution in solutions]


def main() -> None:
    path, chip, plans, result = sys.argv[1:]
    try:
        runtime = Runtime(CHIPS[chip])
        library = calls.load(Path(path))
    except (ModelError, OSError, AttributeError) as error:
        sys.exit(f"estimate: {error}")
    runs = [runs_of(Case(*fields), int(plans), library, runtime) for fields in json.load(sys.stdin)]
    Path(result).write_text(json.dumps(runs))
    os._exit(0)  # the library's destructors would call hooks that are gone by then


if __name__ == "__main__":
    main()
