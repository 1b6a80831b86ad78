"""Fetches AMD's programs, their cases and the libraries that they were built for, from Debian."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import cases

PACKAGES = """librocblas4-tests librocblas4-tests-data librocblas4-bench
    libc6 libstdc++6 libgcc-s1 libgfortran5 libquadmath0 libopenblas0-pthread""".split()
PROGRAMS = ["rocblas-test", "rocblas-bench"]
LOADER = "ld-linux-x86-64.so.2"
LIBRARIES = """libc.so.6 libm.so.6 libmvec.so.1 libdl.so.2 libpthread.so.0 librt.so.1 libutil.so.1
    libstdc++.so.6 libgcc_s.so.1 libgfortran.so.5 libquadmath.so.0 libblas.so.3 libopenblas.so.0""".split()
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def output(*command: str | Path, folder: Path | None = None) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=folder).stdout


def debian_mirror() -> str:
    """The archive that apt takes the system's own release from."""
    system = platform.freedesktop_os_release()
    release = f"Release: {system.get('VERSION_CODENAME')}"
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)", release, "Component: main"]
    uris = output(*query).split() if system["ID"] == "debian" else []
    if not uris:
        sys.exit(f"apt knows no Debian mirror. Give one with --mirror URI; its key must be in {KEYRING}.")
    return uris[0]


def fetch_packages(folder: Path, mirror: str, suite: str) -> list[Path]:
    """Keeps apt's checks of signatures, and leaves the system's apt state alone."""
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text(f"deb [arch=amd64 signed-by={KEYRING}] {mirror} {suite} main\n")
    (folder / "apt.conf").write_text(
        f'Dir::Etc::SourceList "{folder}/sources.list"; Dir::Etc::SourceParts "/dev/null"; Dir::Cache "{folder}";\n'
        f'Dir::State::Lists "{folder}/lists"; Dir::State::status "/dev/null"; APT::Sandbox::User "root";\n'
        "#clear APT::Update::Post-Invoke-Success;\n#clear APT::Update::Post-Invoke;\n"
    )
    for verb in (["update", "--error-on=any"], ["download", *PACKAGES]):
        output("apt-get", "-qq", "-c", "apt.conf", *verb, folder=folder)
    return sorted(folder.glob("*.deb"))


def fill_cache(cache: Path, mirror: str | None, suite: str) -> None:
    """Does nothing if the list of packages, which is written last, is there."""
    listing = cache / "packages.txt"
    if listing.exists():
        return
    print(f"Downloading AMD's suite into {cache}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch, root = Path(name), Path(name, "root")
        packages = fetch_packages(scratch, mirror or debian_mirror(), suite)
        for package in packages:
            output("dpkg-deb", "-x", package, root)
        for folder, files in (("bin", PROGRAMS), ("lib", [LOADER, *LIBRARIES])):
            (scratch / folder).mkdir()
            for file in files:
                found = next(path for path in root.rglob(file) if root in path.resolve().parents)
                shutil.copy(found, scratch / folder / file)
        with next(root.rglob("rocblas_gtest.data")).open("rb") as data:
            cases.split(data, scratch / "cases")
        for folder in ("bin", "lib", "cases"):
            shutil.rmtree(cache / folder, ignore_errors=True)
            (scratch / folder).rename(cache / folder)
        listing.write_text("".join(f"{package.name}\n" for package in packages))
