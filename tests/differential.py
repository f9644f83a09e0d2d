#!/usr/bin/env python3
"""Runs random River programs on random data, and checks that every plan gives what the reference engine gives.

Each case runs under several random native plans, and then as the River that `lower` prints for a random variant, on
both engines. Outputs, rejects, exit status, stderr and counts of rows must agree. A case depends only on its seed, and
the folder of one that fails is kept, with the failing command in its file `command`.
With --rates the programs are graphs of filters, and are not lowered.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

from generators.event_time import TimedBuilder
from generators.graph import Builder, program_files
from generators.rates import rate_program_files

SWITCHES = ["fusion", "load-balancing", "placement", "batching", "algorithm-selection", "redundancy"]
COUNTED_KINDS = ["source", "code", "aggregate", "sort", "join"]
TIMEOUT_SECONDS = 120
LARGE_ROWS = 20000  # Enough for an operator's state to be compacted several times.

Results = dict[str, bytes]


class Failure(Exception):
    """Why a case did not pass."""


@dataclass
class Case:
    hirundo: Path
    folder: Path
    random: Random
    rows: int
    program: str = "p.river"

    @property
    def has_rates(self) -> bool:
        return b"on work" in (self.folder / self.program).read_bytes()

    def call(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.hirundo), *arguments]
        (self.folder / "command").write_text(shlex.join(command) + "\n")
        try:
            return subprocess.run(command, cwd=self.folder, capture_output=True, timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure("it did not end") from None

    def ask(self, *arguments: str) -> bytes:
        done = self.call(*arguments)
        if done.returncode:
            raise Failure(done.stderr.decode(errors="replace"))
        return done.stdout

    def run(self, program: str, options: list[str]) -> Results:
        for path in self.folder.glob("out_*"):
            path.unlink()
        done = self.call("run", program, "--stats", "stats.json", *options)
        if done.returncode not in (0, 1) or re.search(rb"Sanitizer|runtime error: |cc failed", done.stderr):
            raise Failure(f"exit status {done.returncode}\n{done.stderr.decode(errors='replace')[:3000]}")
        stats = json.loads((self.folder / "stats.json").read_bytes())
        counts = Counter({name: count for name, count in stats.items() if name.startswith("rows_")})
        for operator in stats["operators"]:
            # After a failure, these may include rows that ran ahead.
            if done.returncode == 0 and operator["kind"] in COUNTED_KINDS:
                counts[f"rows out of {operator['name']}"] += operator["rows_out"]
        return {"exit status": b"%d" % done.returncode, "stderr": done.stderr, "stdout": done.stdout,
                **{name: b"%d" % count for name, count in counts.items()},
                **{path.name: path.read_bytes() for path in sorted(self.folder.glob("out_*"))}}

    def variant(self) -> str:
        """A label with random widths for the blocks that can be replicated."""
        plan = json.loads(self.ask("explain", self.program, "--json", "--threads", "1"))
        safe = [block["obstacle"] is None for block in plan["blocks"]]
        widths = self.random.choice([["", "2", "3", "4"], ["", "2", "2", "2"], ["3"]])
        return "_".join(self.random.choice(widths) * can + kind
                        for kind, can in zip(plan["variant"].split("_"), safe, strict=True))

    def sizes(self) -> list[str]:
        scale = 1 if self.rows < LARGE_ROWS else 50
        limit = self.random.choice([f"--batch={self.random.randint(1, 9) * scale}", "--block-bytes=262144",
                                    f"--block-bytes={self.random.choice([1, 70, 500]) * scale}"])
        return [f"--threads={self.random.randint(1, 5)}", limit]

    def graph_options(self) -> list[str]:
        switches = [switch for switch in SWITCHES if self.random.random() < 0.2]
        options = [option for option in ("-O0", f"--variant={self.variant()}") if self.random.random() < 0.5]
        if self.has_rates and ("-O0" in options or "fusion" in switches):  # Only fused filters can be replicated.
            options = [option for option in options if option == "-O0"]
        return [*options, "--disable", ",".join(switches)] if switches else options


def compare(expected: Results, actual: Results) -> None:
    for name in {**expected, **actual}:
        wanted, given = expected.get(name, b"").splitlines(True), actual.get(name, b"").splitlines(True)
        if wanted != given:
            line = next(i for i, pair in enumerate(zip([*wanted, None], [*given, None])) if pair[0] != pair[1])
            raise Failure(f"{name} differs at line {line + 1}\n  reference: {repr(wanted[line:line + 2])[:600]}\n"
                          f"  this run:  {repr(given[line:line + 2])[:600]}")


def without_failure_site(results: Results) -> Results:
    """A lowered program has other lines, and its replicas may meet another failure of the same row first."""
    site = rb"(?s)^\w+\.river:\d+:\d+: error: .*\n    in [^,]*"
    return {**results, "stderr": re.sub(site, b"", results["stderr"])}


def run_case(hirundo: Path, folder: Path, seed: int, plans: int, rates: bool) -> None:
    random = Random(seed)
    rows = LARGE_ROWS if seed % 5 == 0 else random.choice([3, 60, 300, 900])
    rejects = ["--rejects", "out_rejects"] * (random.random() < 0.4)
    bad_rate = 0.05 if rejects else random.choice([0, 0, 0, 0, 2 / rows])
    if rates:
        files = rate_program_files(random, rows)
    else:
        builder = (TimedBuilder if seed % 2 == 0 else Builder)(random, rows)
        files = program_files(builder, 6 if rows == LARGE_ROWS else 14, bad_rate)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
    case = Case(hirundo, folder, random, rows)
    reference, native = ["--engine", "reference", *rejects], ["--engine", "native", *rejects]
    expected = case.run("p.river", reference)
    variant = ["--variant", case.variant()]
    for options in [variant, *[case.graph_options() for _ in range(plans - 1)]]:
        for _ in range(3):  # These share a compile.
            compare(expected, case.run("p.river", native + options + case.sizes()))
    if rates:  # Their replicas are no part of the graph.
        return
    (folder / "lowered.river").write_bytes(case.ask("lower", "p.river", *variant))
    lowered = case.run("lowered.river", reference)
    compare(without_failure_site(expected), without_failure_site(lowered))
    replicas = case.run("lowered.river", [*native, "--disable", "fission", *case.sizes()])
    compare(without_failure_site(lowered), without_failure_site(replicas))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hirundo", type=Path, default=Path("build/hirundo"), help="the program under test")
    parser.add_argument("--seed", type=int, default=1, help="the first case's seed; the others count up from it")
    parser.add_argument("--count", type=int, default=10, help="how many cases to run")
    parser.add_argument("--plans", type=int, default=2, help="how many graphs to compile for each")
    parser.add_argument("--rates", action="store_true", help="make graphs with static rates")
    arguments = parser.parse_args()
    failed = 0
    with tempfile.TemporaryDirectory(prefix="hirundo-cache-") as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            folder = Path(tempfile.mkdtemp(prefix=f"hirundo-differential-{seed}-"))
            try:
                run_case(arguments.hirundo.resolve(), folder, seed, arguments.plans, arguments.rates)
                shutil.rmtree(folder)
            except Failure as failure:
                failed += 1
                print(f"FAILED seed {seed}, in {folder}: {(folder / 'command').read_text()}{failure}\n", flush=True)
    print(f"{arguments.count - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
