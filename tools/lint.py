"""Runs every format check and linter, on the given files or on all that git does not ignore.

`./dev lint` installs the tools and configures build/lint before it starts this.
Most of clang-tidy's time goes to weft's templates, so it takes the files of a library or a test
suite together. A few checks see only the file that is named, so `--each-file` takes them in turn.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "lint"
PYTHON_TOOLS = Path(sys.executable).parent
EXTRA_FLAGS = [
    "-Wno-c2y-extensions",  # doctest's macros use __COUNTER__.
    "-DDOCTEST_CONFIG_VOID_CAST_EXPRESSIONS",  # As in the build, which has no command for some.
]
CLANG_TIDY = [
    "clang-tidy-22",
    "--quiet",
    f"--config-file={ROOT / '.clang-tidy'}",
    *(f"--extra-arg={flag}" for flag in EXTRA_FLAGS),
]
# The nest's templates are checked in the few files that are optimised. The suite that has this flag
# would only instantiate them again, hundreds of times.
NESTS = "-DWEFT_NEST=1"
# For the files that no target of the build compiles.
FLAGS = ["-std=c++20", "-march=native", "-Iinclude", f"-I{BUILD / 'include'}", "-Itest"]
# These files need the packages that `./dev test interop` installs.
INTEROP = (
    *(f"include/weft/{name}.hpp" for name in ("dlpack", "nanobind", "torch")),
    "test/interop/",
    "examples/python/",
    "examples/pytorch/",
)
INTEROP_PREFIX = ROOT / "build" / "interop-packages"
SCRIPTS = {Path("dev"), Path(".ci/run")}


@dataclass(frozen=True)
class Job:
    """One run of one tool."""

    name: str
    command: Sequence[str | Path]

    def run(self) -> bool:
        """Prints the time taken and any complaints, and returns whether there were none."""
        start = time.monotonic()
        result = subprocess.run(self.command, cwd=ROOT, capture_output=True, text=True, check=False)
        passed = result.returncode == 0
        heading = f"{'ok' if passed else 'FAILED':6} {time.monotonic() - start:4.0f} s  {self.name}"
        print(heading if passed else f"{heading}\n{result.stdout}{result.stderr}", flush=True)
        return passed


def cuda_flags() -> list[str]:
    """What a file needs to include the CUDA Toolkit's headers, if it is installed."""
    nvcc = shutil.which("nvcc")
    return ["-isystem", str(Path(nvcc).resolve().parent.parent / "include")] if nvcc else []


def mpi_flags() -> list[str]:
    """What a file needs to include <mpi.h>, as CMake found it."""
    cache = (BUILD / "CMakeCache.txt").read_text()
    return [f"-isystem{folder}" for folder in re.findall(r"MPI_CXX_HEADER_DIR:PATH=(.+)", cache)]


def interop_jobs(files: list[Path]) -> list[Job]:
    """clang-tidy on the source files that need other libraries' headers, if those are installed."""
    sources = [file for file in with_suffix(files, ".cpp") if cuda_flags() or file.stem != "cuda"]
    if sources and not (INTEROP_PREFIX / ".complete").exists():
        print(f"skipped clang-tidy on {len(sources)} files: run ./dev test interop first")
        return []
    packages = (f"lib/python3*/site-packages/{name}/include" for name in ("nanobind", "torch"))
    patterns = ("include", "include/python3*", *packages)
    folders = [folder for pattern in patterns for folder in INTEROP_PREFIX.glob(pattern)]
    flags = [*FLAGS, *cuda_flags(), *(f"-isystem{f}" for f in [*folders, "/usr/include/eigen3"])]
    return [Job(f"clang-tidy {file}", [*CLANG_TIDY, file, "--", *flags]) for file in sources]


def project_files() -> list[Path]:
    """The files that git tracks or would, relative to the root."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [Path(name) for name in names if (ROOT / name).is_file()]


def with_suffix(files: list[Path], *suffixes: str) -> list[Path]:
    """Those of `files` that end in one of `suffixes`."""
    return [file for file in files if file.suffix in suffixes]


def quick_jobs(files: list[Path]) -> list[Job]:
    """The tools that take all of their files in one run."""
    cpp = with_suffix(files, ".cpp", ".hpp", ".cu", ".cuh")
    python = with_suffix(files, ".py")
    typed = [file for file in python if file.parts[0] != "test"]
    shell = [file for file in files if file.suffix == ".sh" or file in SCRIPTS]
    tools: list[tuple[str, list[str | Path], list[Path]]] = [
        ("clang-format", ["clang-format-19", "--dry-run", "--Werror"], cpp),
        ("ruff check", [PYTHON_TOOLS / "ruff", "check"], python),
        ("ruff format", [PYTHON_TOOLS / "ruff", "format", "--diff"], python),
        ("mypy", [PYTHON_TOOLS / "mypy"], typed),
        ("shellcheck", ["shellcheck", "--external-sources"], shell),
    ]
    return [Job(name, [*command, *inputs]) for name, command, inputs in tools if inputs]


def compile_commands() -> list[dict[str, str]]:
    """The entries of the build's compilation database."""
    entries: list[dict[str, str]] = json.loads((BUILD / "compile_commands.json").read_text())
    return entries


def precompile_jobs(files: list[Path]) -> list[Job]:
    """Makes the precompiled headers that `files` use, with clang-tidy's own version of clang."""
    entries = compile_commands()
    paths = {ROOT / file for file in files}
    used = " ".join(entry["command"] for entry in entries if Path(entry["file"]).resolve() in paths)
    jobs = []
    for entry in entries:
        header = entry["file"].removesuffix(".cxx")
        if header.endswith("cmake_pch.hxx") and f"{header}.pch" in used:
            flags = [*shlex.split(entry["command"])[1:], *EXTRA_FLAGS, "-o", f"{header}.pch"]
            jobs.append(Job(f"precompile {Path(header).parent.stem}", ["clang++-22", *flags]))
    return jobs


def source_jobs(files: list[Path]) -> list[Job]:
    """clang-tidy on each source file, and so on the headers as that file instantiates them."""
    built = {Path(entry["file"]).resolve() for entry in compile_commands()}
    jobs = []
    for file in with_suffix(files, ".cpp"):
        if "cuda" in (*file.parts, *file.stem.split("_")) and not cuda_flags():
            continue
        if file.stem == "mkl" and ROOT / file not in built:
            print(f"skipped clang-tidy on {file}: run ./dev bench first")
            continue
        flags = [*FLAGS, *cuda_flags(), *mpi_flags()]
        how = ["-p", str(BUILD)] if ROOT / file in built else ["--", *flags]
        jobs.append(Job(f"clang-tidy {file}", [*CLANG_TIDY, file, *how]))
    return jobs


def joined_jobs(files: list[Path]) -> list[Job]:
    """clang-tidy on each target that can be one file, and on the other source files alone."""
    joinable = (BUILD / "joinable_targets.txt").read_text().split(";")
    sources = {ROOT / file: file for file in with_suffix(files, ".cpp")}
    targets: dict[str, list[dict[str, str]]] = {}
    for entry in compile_commands():
        target = re.findall(r"CMakeFiles/(\w+)\.dir/", entry["command"])[-1]
        path = Path(entry["file"]).resolve()
        if target in joinable and path in sources:
            del sources[path]
            targets.setdefault(target, []).append(entry)
    jobs = []
    for target, entries in sorted(targets.items(), key=lambda item: -len(item[1])):
        source = BUILD / f"{target}_joined.cpp"
        lines = (f'#include "{x["file"]}"  // NOLINT(*-suspicious-include)\n' for x in entries)
        source.write_text("".join(lines))
        command = shlex.split(entries[0]["command"])
        flags = [x for x in command[1 : command.index("-o")] if x != NESTS]
        jobs.append(Job(f"clang-tidy {target}", [*CLANG_TIDY, source, "--", *flags]))
    return jobs + source_jobs(list(sources.values()))


def header_jobs(files: list[Path]) -> list[Job]:
    """clang-tidy on the library's headers together: the one run that pays for parsing Vc."""
    layers = ("include", "engine", "kernels")
    headers = [file for file in with_suffix(files, ".hpp") if file.parts[0] in layers]
    if not headers:
        return []
    names = ["/".join(h.parts[2:] if h.parts[0] == "include" else h.parts) for h in headers]
    source = BUILD / "all_headers.cpp"
    source.write_text("".join(f"#include <weft/{name}>\n" for name in names))
    flags = [*FLAGS, *mpi_flags(), "-DWEFT_USE_VC"]
    return [Job("clang-tidy on the headers", [*CLANG_TIDY, source, "--", *flags])]


def main() -> int:
    """Runs the jobs on every core."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each-file", action="store_true")
    parser.add_argument("files", nargs="*", type=Path)
    options = parser.parse_args()
    files = [file.resolve().relative_to(ROOT) for file in options.files] or project_files()
    interop = [file for file in files if file.as_posix().startswith(INTEROP)]
    others = [file for file in files if file not in interop]
    sources = source_jobs(others) if options.each_file else joined_jobs(others)
    jobs = [*quick_jobs(files), *header_jobs(others), *sources, *interop_jobs(interop)]
    workers = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)
    with ThreadPoolExecutor(workers) as pool:
        passed = list(pool.map(Job.run, precompile_jobs(others)))
        passed += pool.map(Job.run, jobs)
    print(f"lint: {passed.count(False)} of {len(passed)} checks failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
