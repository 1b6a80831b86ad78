"""Files that are made once and kept by the hash of what they came from: native programs, code objects, listings."""

import hashlib
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

from . import ModelError

NATIVE = Path(__file__).resolve().parent.parent / "native"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def cached(name: str, make: Callable[[Path], object]) -> Path:
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rookblas" / "estimate" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.{os.getpid()}")
        make(draft)
        draft.rename(path)
    return path


def run(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except FileNotFoundError:
        raise ModelError(f"{command[0]} is not installed") from None
    if done.returncode:
        raise ModelError(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def compiled(source: str, *options: str) -> Path:
    text = (NATIVE / source).read_bytes()
    headers = b""
    if b'#include "' in text:
        headers = b"".join(path.read_bytes() for path in sorted(NATIVE.glob("*.hpp")))
    command = [os.environ.get("CXX", "c++"), "-std=c++20", "-O2", *options, str(NATIVE / source), "-o"]
    return cached(f"{Path(source).stem}-{digest(text + headers)}", lambda path: run(*command, path))
