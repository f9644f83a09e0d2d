#!/usr/bin/env python3
"""Kills programs of each language at random moments, resumes them under other plans and thread counts, and checks that
their files come out byte for byte as an unbroken run writes them.

Only a signal that finds the process still running counts. Beside every few kills there is a SIGTERM, which does not.
"""

import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

from comparison import TIMEOUT_SECONDS, Failure, compare
from resumable import Job, attempt, common_options, compile_quickly, fixed_job

GRAPHS = ["wide", "as written", "narrow"]
DELAY_SECONDS = 0.03


def saved(job: Job) -> set[Path]:
    return set(job.folder.glob("saved/checkpoint-*"))


def interrupt(job: Job, graph: str, number: signal.Signals, delay: float) -> bool:
    """Whether the run was still going. Most signals come soon after a new checkpoint, so that the job gets on."""
    before = saved(job)
    command = [str(job.hirundo), *job.command(*job.plan(graph), "--checkpoint-every=1ms"), *job.for_all]
    process = subprocess.Popen(command, cwd=job.folder, stderr=subprocess.PIPE)
    # Until then, a SIGTERM may find no handler.
    waits = number == signal.SIGTERM or job.random.random() < 0.8
    while waits and saved(job) <= before and process.poll() is None:
        time.sleep(0.001)
    time.sleep(job.random.uniform(0, delay))
    process.send_signal(number)
    _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    if process.returncode not in (0, -number):
        raise Failure(f"exit status {process.returncode}\n{errors.decode(errors='replace')[:3000]}")
    return not (job.folder / "saved/finished").exists()


def test(kills: int, job: Job) -> None:
    expected = job.go_on("--threads=1")
    if expected["exit status"] != b"0":
        raise Failure(expected["stderr"].decode(errors="replace"))
    delay, passes, left, midway = DELAY_SECONDS, 0, kills, 0
    while left > 0:
        job.clear()
        graph, before = GRAPHS[0], left
        while left > 0:
            number = signal.SIGTERM if job.random.random() < 0.2 else signal.SIGKILL
            if not interrupt(job, graph, number, delay):
                break
            left -= number == signal.SIGKILL
            midway += number == signal.SIGKILL and len(saved(job)) > 1
            graph = job.random.choice(GRAPHS) if saved(job) else graph
        compare(expected, job.go_on(*job.plan(graph)))
        passes += 1
        if left == before:  # It ended too soon.
            delay /= 2
    print(f"{job.program}: {kills} kills in {passes} passes, {midway} of them with rows saved", flush=True)


def main() -> int:
    parser = common_options(__doc__)
    parser.add_argument("--kills", type=int, default=200, help="how many, shared out among the programs")
    parser.add_argument("--rows", type=int, default=100_000, help="the length of each input")
    options = parser.parse_args()
    each = -(-options.kills // len(options.programs))
    with tempfile.TemporaryDirectory() as scratch:
        compile_quickly(Path(scratch))
        make = partial(fixed_job, options.hirundo.resolve(), Random(options.seed))
        passed = sum(attempt(name, partial(make, name, options.rows), partial(test, each)) for name in options.programs)
    print(f"{passed} passed, {len(options.programs) - passed} failed")
    return passed < len(options.programs)


if __name__ == "__main__":
    sys.exit(main())
