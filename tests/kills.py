#!/usr/bin/env python3
"""Kills programs of each language at random moments, resumes them under other plans and thread counts, and checks that
their files come out byte for byte as an unbroken run writes them.

Only a signal that finds the process still running counts. Beside every few kills there is a SIGTERM, which does not.
"""

import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

from differential import TIMEOUT_SECONDS, Failure, compare
from resumable import Job, attempt, common_options, compile_quickly, fixed_job

GRAPHS = ["wide", "as written", "narrow"]
PASSES_WITHOUT_A_KILL_MAX = 20


def saved(job: Job) -> set[Path]:
    return set(job.folder.glob("saved/checkpoint-*"))


def interrupt(job: Job, graph: str, number: signal.Signals) -> bool:
    """Whether the run was still going. Most signals come soon after a new checkpoint, so that the job gets on."""
    before = saved(job)
    process = job.start(*job.arguments, *job.plan(graph), "--checkpoint-every=1ms")
    # Until then, a SIGTERM may find no handler.
    waits = number == signal.SIGTERM or job.random.random() < 0.8
    while waits and saved(job) <= before and process.poll() is None:
        time.sleep(0.001)
    time.sleep(job.random.uniform(0, 0.02))
    process.send_signal(number)
    _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    if process.returncode not in (0, -number):
        raise Failure(f"exit status {process.returncode}\n{errors.decode(errors='replace')[:3000]}")
    return not (job.folder / "saved/finished").exists()


def test(kills: int, job: Job) -> None:
    expected = job.run("--threads=1")
    if expected["exit status"] != b"0":
        raise Failure(expected["stderr"].decode(errors="replace"))
    vain = 0
    while kills > 0:
        job.clear()
        graph, vain = GRAPHS[0], vain + 1
        while kills > 0:
            number = signal.SIGTERM if job.random.random() < 0.2 else signal.SIGKILL
            if not interrupt(job, graph, number):
                break
            if number == signal.SIGKILL:
                kills, vain = kills - 1, 0
            graph = job.random.choice(GRAPHS) if saved(job) else graph
        compare(expected, job.run(*job.plan(graph)))
        if vain > PASSES_WITHOUT_A_KILL_MAX:
            raise Failure("it ends before it can be killed; give it more --rows")


def main() -> int:
    parser = common_options(__doc__)
    parser.add_argument("--kills", type=int, default=200, help="how many, shared out among the programs")
    parser.add_argument("--rows", type=int, default=100_000, help="the length of each input")
    options = parser.parse_args()
    each = -(-options.kills // len(options.programs))
    with tempfile.TemporaryDirectory() as scratch:
        compile_quickly(Path(scratch))
        passed = sum(attempt(name, partial(fixed_job, options.hirundo.resolve(), Random(options.seed), name, options.rows),
                             partial(test, each)) for name in options.programs)
    print(f"{passed} programs passed after {each} kills each, {len(options.programs) - passed} failed")
    return passed < len(options.programs)


if __name__ == "__main__":
    sys.exit(main())
