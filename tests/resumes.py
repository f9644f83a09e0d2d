#!/usr/bin/env python3
"""Feeds programs their input a piece at a time under --suspend, with another plan each time, and checks that they write
what an unbroken run on the reference engine writes. The input is cut at any byte.

The programs are those of tests/checkpoints that have at most one stream, and with --random, those of differential.py.
The stored checkpoint of each version of the format is resumed too.
"""

import re
import shutil
import sys
import tempfile
from functools import partial
from itertools import cycle
from math import ceil
from pathlib import Path
from random import Random

from comparison import Failure, compare
from differential import REFERENCE, make_files
from resumable import PROGRAMS, Job, attempt, common_options, compile_quickly, fixed_job

ROWS = 600


def feed_in_pieces(job: Job, graphs: list[str], cuts: int) -> None:
    expected = job.go_on(REFERENCE)
    unread = job.rows_read()
    job.clear()
    whole = {job.folder / name: (job.folder / name).read_bytes() for name in job.streams}
    # Windows that have yet to fill, and filters that have yet to fire, have states of their own.
    shares = sorted(job.random.random() ** job.random.choice([1, 1, 6]) for _ in range(cuts))
    for share, graph in zip([*shares, 1, 1], cycle(graphs)):
        for path, data in whole.items():
            path.write_bytes(data[:round(len(data) * share)])
        limit = [] if whole else [f"--iterations={ceil(ROWS * share)}"]
        actual = job.go_on(*job.plan(graph), *limit, *["--suspend"] * (share < 1))
        if share == 1 or actual["exit status"] != b"0":
            compare(expected, actual)
        unread -= job.rows_read()
    if any(b"hunter2" in path.read_bytes() for path in job.folder.glob("saved/*")):
        raise Failure("a checkpoint holds a password")
    if unread and expected["exit status"] == b"0":
        raise Failure(f"the runs read {-unread} rows more than the input has")


def test(rounds: int, cuts: int, job: Job) -> None:
    """The first round always begins with the same graph, so that it needs few compiles."""
    if len(job.streams) > 1:
        return
    graphs = ["wide", "as written", "wide", "wide", "narrow", "as written"]
    for number in range(rounds):
        mixed = job.random.sample(["wide", "as written", "random", "random"], 4)
        feed_in_pieces(job, mixed if number else graphs, cuts)


def random_job(hirundo: Path, seed: int, folder: Path) -> Job:
    """Draws programs until one has a single stream."""
    random = Random(seed)
    for _ in range(1000):
        files = make_files(["shapes", "general", "timed", "rates"][seed % 4], random, ROWS, 0.02)
        files["p.river"] = re.sub(r'(?m)^(output .*path = )"-"', r'\1"out_shared"', files["p.river"])
        inputs = re.findall(r'(?m)^input .*path = "([^"]*)"(.*)', files["p.river"])
        streams = [path for path, rest in inputs if "first" not in rest]
        if len(streams) == 1:
            for name, text in files.items():
                (folder / name).write_bytes(text.encode(errors="surrogateescape"))
            return Job(hirundo, folder, random, ROWS, streams=streams)
    raise Failure("the generator makes no program with one stream")


def stored_job(hirundo: Path, stored: Path, folder: Path) -> Job:
    shutil.copytree(stored, folder, dirs_exist_ok=True)
    return Job(hirundo, folder, Random(0), len((stored / "events.csv").read_text().splitlines()))


def resume_stored(job: Job) -> None:
    actual = job.go_on("--checkpoint=saved", "--threads=4")
    if actual["exit status"] != b"0" or job.rows_read() == job.rows:
        raise Failure(f"it did not resume\n{actual['stderr'].decode(errors='replace')}")
    compare(job.go_on(REFERENCE), actual)


def main() -> int:
    parser = common_options(__doc__)
    parser.add_argument("--cuts", type=int, default=12, help="how many times to suspend in a round")
    parser.add_argument("--rounds", type=int, default=1, help="those after the first have random graphs")
    parser.add_argument("--random", type=int, default=0, help="test so many random programs instead")
    options = parser.parse_args()
    hirundo = options.hirundo.resolve()
    makers = {f"seed-{seed}": partial(random_job, hirundo, seed)
              for seed in range(options.seed, options.seed + options.random)}
    makers = makers or {name: partial(fixed_job, hirundo, Random(options.seed), name, ROWS)
                        for name in options.programs}
    with tempfile.TemporaryDirectory() as scratch:
        compile_quickly(Path(scratch))
        passed = sum(attempt(name, make, partial(test, options.rounds, options.cuts)) for name, make in makers.items())
        stored = [] if options.random else sorted(PROGRAMS.glob("version-*"))
        passed += sum(attempt(path.name, partial(stored_job, hirundo, path), resume_stored) for path in stored)
    failed = len(makers) + len(stored) - passed
    print(f"{passed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
