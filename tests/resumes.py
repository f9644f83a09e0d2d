#!/usr/bin/env python3
"""Feeds programs their input a piece at a time under --suspend, with another plan each time, and checks that they write
what an unbroken run on the reference engine writes. The input is cut at any byte.

The programs are those of tests/checkpoints that have at most one stream, and with --random, those of differential.py.
"""

import re
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random

from differential import Failure, compare
from generators.event_time import TimedBuilder
from generators.graph import Builder, program_files
from generators.rates import rate_program_files
from resumable import Job, attempt, common_options, compile_quickly, fixed_job

ROWS = 600


def feed_in_pieces(job: Job, graphs: list[str], cuts: int) -> None:
    expected = job.unbroken()
    whole = {job.folder / name: (job.folder / name).read_bytes() for name in job.streams}
    # Windows that have yet to fill, and filters that have yet to fire, have states of their own.
    shares = sorted(job.random.random() ** job.random.choice([1, 1, 6]) for _ in range(cuts))
    for share, graph in zip(shares, cycle(graphs)):
        for path, data in whole.items():
            path.write_bytes(data[:round(len(data) * share)])
        limit = [] if whole else [f"--iterations={round(ROWS * share) + 1}"]
        if job.run(*job.plan(graph), "--suspend", *limit)["exit status"] != b"0":
            break
    for path, data in whole.items():
        path.write_bytes(data)
    last = job.plan(graphs[0])
    compare(expected, job.run(*last))
    compare(expected, job.run(*last))


def test(rounds: int, cuts: int, job: Job) -> None:
    """The first round always begins with the same graph, so that it needs few compiles."""
    if len(job.streams) > 1:
        return
    graphs = ["wide", "as written", "wide", "wide", "narrow", "as written"]
    for number in range(rounds):
        job.clear()
        feed_in_pieces(job, job.random.sample([*graphs, "switched"], 7) if number else graphs, cuts)


def random_job(hirundo: Path, seed: int, folder: Path) -> Job:
    """Draws programs until one has a single stream."""
    random = Random(seed)
    for _ in range(1000):
        builder = [Builder, TimedBuilder, None][seed % 3]
        files = program_files(builder(random, ROWS), 10, 0.02) if builder else rate_program_files(random, ROWS)
        files["p.river"] = re.sub(r'(?m)^(output .*path = )"-"', r'\1"out_shared"', files["p.river"])
        inputs = re.findall(r'(?m)^input .*path = "([^"]*)"(.*)', files["p.river"])
        streams = [path for path, rest in inputs if "first" not in rest]
        if len(streams) == 1:
            for name, text in files.items():
                (folder / name).write_bytes(text.encode(errors="surrogateescape"))
            return Job(hirundo, folder, random, ["p.river", "--rejects=out_rejects"], streams)
    raise Failure("the generator makes no program with one stream")


def main() -> int:
    parser = common_options(__doc__)
    parser.add_argument("--cuts", type=int, default=12, help="how many times to suspend in a round")
    parser.add_argument("--rounds", type=int, default=1, help="those after the first take their graphs in any order")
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
    print(f"{passed} passed, {len(makers) - passed} failed")
    return passed < len(makers)


if __name__ == "__main__":
    sys.exit(main())
