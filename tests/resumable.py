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

from differential import SWITCHES, TIMEOUT_SECONDS, Failure, Results

PROGRAMS = Path(__file__).resolve().parent / "checkpoints"


@dataclass
class Job:
    """A program in a folder of its own. It writes only to files whose names begin with out_."""

    hirundo: Path
    folder: Path
    random: Random
    arguments: list[str]
    streams: list[str]  # The input files that are not read first.
    log: list[str] = field(default_factory=list)

    def start(self, *options: str, command: str = "run") -> subprocess.Popen[bytes]:
        words = [str(self.hirundo), command, *options]
        self.log.append(shlex.join(words))
        return subprocess.Popen(words, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE)

    def run(self, *options: str) -> Results:
        process = self.start(*self.arguments, *options)
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        if process.returncode not in (0, 1) or re.search(rb"Sanitizer|runtime error: ", errors):
            raise Failure(f"exit status {process.returncode}\n{errors.decode(errors='replace')[:3000]}")
        # Counts of rows are of one run alone.
        return {"exit status": b"%d" % process.returncode,
                "stderr": re.sub(rb"(?m)^hirundo: (note|warning): .*\n", b"", errors),
                **{path.name: path.read_bytes() for path in sorted(self.folder.glob("out_*"))}}

    def unbroken(self) -> Results:
        results = self.run("--engine", "reference")
        self.clear()
        return results

    def clear(self) -> None:
        shutil.rmtree(self.folder / "saved", ignore_errors=True)
        for path in self.folder.glob("out_*"):
            path.unlink()

    def wide_variant(self) -> str:
        """A label with replicas wherever they are safe. All such labels share a compile."""
        arguments = [word for word in self.arguments if not word.startswith(("--rejects", "--iterations"))]
        plan = json.loads(self.start(*arguments, "--json", "--threads=1", command="explain").communicate()[0])
        width = self.random.choice("234")
        return "--variant=" + "_".join(width * (block["obstacle"] is None) + kind
                                       for kind, block in zip(plan["variant"].split("_"), plan["blocks"], strict=True))

    def plan(self, graph: str) -> list[str]:
        """Options for a graph that is wide, narrow, as written, or has random switches."""
        size = self.random.choice(["--batch=7", "--batch=100", "--block-bytes=300", "--block-bytes=5000"])
        options = ["--checkpoint=saved", size, f"--threads={self.random.randint(1, 4)}"]
        if graph == "wide":
            return [*options, self.wide_variant()]
        if graph == "switched":
            switches = self.random.sample([*SWITCHES, "separation", "reordering", "state-sharing"], 3)
            return [*options, "--disable=" + ",".join(switches)]
        return [*options, "-O0" if graph == "as written" else "--threads=1"]


def events(random: Random, rows: int) -> bytes:
    """Nearly in order of time, with a few rows late or bad."""
    def line(row: int) -> str:
        time = row // 2 - random.choices([0, 2, 60], [80, 19, 1])[0]
        value = "oops" if random.random() < 0.01 else random.randrange(10**5) / 10 ** random.randrange(5)
        return f"{time},k{random.randrange(12)},{random.randrange(50)},{value}\n"
    return "".join(map(line, range(rows))).encode()


def fixed_job(hirundo: Path, random: Random, name: str, rows: int, folder: Path) -> Job:
    shutil.copytree(PROGRAMS, folder, dirs_exist_ok=True)
    files = {"events.csv": lambda: events(random, rows), "others.csv": lambda: events(random, rows * 2 // 3),
             "numbers.i32": lambda: struct.pack(f"<{rows * 4}i", *(random.randrange(1000) for _ in range(rows * 4)))}
    (folder / "names.csv").write_text("".join(f"k{key},name {key % 5}\n" for key in range(11)))
    arguments = {"tables.szl": ["events.csv", "--table_output=*", "--output=out_tables"],
                 "messages.str": [f"--iterations={rows}"]}.get(name, [])
    streams = [file for file in files if file in (folder / name).read_text() or file in arguments]
    for file in streams:
        (folder / file).write_bytes(files[file]())
    return Job(hirundo, folder, random, [name, *arguments, "--rejects=out_rejects"], streams)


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
        print(f"FAILED {name}, in {job.folder}, after", *job.log[-8:], failure, sep="\n", flush=True)
        return False
    shutil.rmtree(job.folder)
    return True
