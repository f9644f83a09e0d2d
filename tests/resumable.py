"""What resumes.py and kills.py share: programs with their data, and runs of them under changing plans."""

import argparse
import json
import os
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from comparison import Case, Failure, Results

PROGRAMS = Path(__file__).resolve().parent / "checkpoints"


@dataclass
class Job(Case):
    """A program in a folder of its own. It writes only to files whose names begin with out_."""

    streams: list[str] = field(default_factory=list)  # The input files that are not read first.
    for_all: list[str] = field(default_factory=list)  # Options for every command,
    for_runs: list[str] = field(default_factory=list)  # and for `run` alone.
    log: list[str] = field(default_factory=list)

    def call(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return super().call(*arguments, *self.for_all)

    def command(self, *options: str) -> list[str]:
        self.log.append(shlex.join(options))
        return ["run", self.program, "--rejects=out_rejects", "--stats=stats.json", *self.for_runs, *options]

    def go_on(self, *options: str) -> Results:
        """Leaves out warnings, since their counts of rows are of one run alone."""
        done = self.call(*self.command(*options))
        return {"stderr": re.sub(rb"(?m)^hirundo: (note|warning): .*\n", b"", done.stderr),
                "exit status": b"%d" % done.returncode,
                **{path.name: path.read_bytes() for path in sorted(self.folder.glob("out_*"))}}

    def rows_read(self) -> int:
        """By the latest run."""
        return int(json.loads((self.folder / "stats.json").read_text())["rows_read"])

    def clear(self) -> None:
        shutil.rmtree(self.folder / "saved", ignore_errors=True)
        for path in self.folder.glob("out_*"):
            path.unlink()

    def plan(self, graph: str) -> list[str]:
        """Options for a graph that is wide, narrow, as written or random. All wide ones share a compile."""
        options = ["--checkpoint=saved", *self.sizes()]
        if graph == "wide":
            width, blocks = self.random.choice("234"), json.loads(self.ask("explain", self.program, "--json"))["blocks"]
            return [*options, "--variant=" + "_".join(width * (each["obstacle"] is None) + each["kind"]
                                                      for each in blocks)]
        if graph == "random":
            return [*options, *self.graph().options]
        return [*options, "-O0" if graph == "as written" else "--threads=1"]


def events(random: Random, rows: int) -> bytes:
    """Nearly in order of time, with a few rows late or bad."""
    def line(row: int) -> str:
        time = row // 2 - random.choices([0, 2, 60], [80, 19, 1])[0]
        value = "oops" if random.random() < 0.01 else random.randrange(10**5) / 10 ** random.randrange(5)
        return f"{time},k{random.randrange(12)},{random.randrange(50)},{value}\n"
    return "".join(map(line, range(rows))).encode()


def numbers(random: Random, count: int) -> bytes:
    return struct.pack(f"<{count}i", *(random.randrange(1000) for _ in range(count)))


def fixed_job(hirundo: Path, random: Random, name: str, rows: int, folder: Path) -> Job:
    shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
    files = {"events.csv": (events, rows), "others.csv": (events, rows * 2 // 3), "numbers.i32": (numbers, rows * 4)}
    (folder / "names.csv").write_text("".join(f"k{key},name {key % 5}\n" for key in range(11)))
    job = Job(hirundo, folder, random, rows, name)
    if name.endswith(".szl"):
        job.for_all, job.for_runs = ["--table_output=*"], ["events.csv", "--output=out_tables"]
    job.streams = [file for file in files if file in (folder / name).read_text() or file in job.for_runs]
    for file in job.streams:
        generate, count = files[file]
        (folder / file).write_bytes(generate(random, count))
    job.for_runs += [f"--iterations={rows}"] * (not job.streams)
    return job


def fixed_programs() -> list[str]:
    return sorted(path.name for path in PROGRAMS.iterdir() if path.is_file() and path.suffix != ".c")


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hirundo", type=Path, default=Path("build/hirundo"), help="the program under test")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("programs", nargs="*", default=fixed_programs(), help="of tests/checkpoints (all of them)")
    return parser


def compile_quickly(scratch: Path) -> None:
    """What is saved does not depend on how the C is optimised, and not optimising it saves most of the time."""
    if "HIRUNDO_CC" not in os.environ:
        (scratch / "cc").write_text('#!/bin/sh\nexec cc "$@" -O0\n')
        (scratch / "cc").chmod(0o755)
        os.environ["HIRUNDO_CC"] = str(scratch / "cc")
    os.environ.setdefault("XDG_CACHE_HOME", str(scratch))


def attempt(name: str, make: Callable[[Path], Job], test: Callable[[Job], None]) -> bool:
    """The folder of a job that fails is kept."""
    job = make(Path(tempfile.mkdtemp(prefix=f"hirundo-{name}-")))
    try:
        test(job)
    except Failure as failure:
        print(f"FAILED {name}, in {job.folder}, after runs with", *job.log[-8:], failure, sep="\n", flush=True)
        return False
    shutil.rmtree(job.folder)
    return True
