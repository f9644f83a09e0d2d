"""Runs one program on the reference engine and under random native plans, and compares all that comes of it."""

import json
import re
import shlex
import subprocess
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from run_programs import SANITIZER_REPORT

# These choose the graph before fission and the form of its state. Their choices hold whatever the threads and widths.
EARLY = ["reordering", "redundancy", "state-sharing", "algorithm-selection"]
OPTIMISATIONS = [*EARLY, "separation", "fusion", "fission", "load-balancing", "placement", "batching"]
# After these, an operator may give other rows than as written.
RESHAPING = {"reordering", "redundancy", "state-sharing", "separation"}
COUNTED_KINDS = ["source", "code", "aggregate", "sort", "join"]
ROWS_OUT = "rows out of "
BROKEN = re.compile("cc failed|a bug in Hirundo")
TIMEOUT_SECONDS = 120
LARGE_ROWS = 20000  # Enough for an operator's state to be compacted several times.

Results = dict[str, bytes]


class Failure(Exception):
    """Why a case did not pass."""


@dataclass
class Graph:
    """The options that decide the generated code, and what `explain` says of them."""

    options: list[str]
    threads: int | None  # Set if other numbers would give other code.
    applied: set[str]
    choices: set[str]  # Such as "window=panes".


@dataclass
class Case:
    hirundo: Path
    folder: Path
    random: Random
    rows: int
    program: str = "p.river"
    ranks: int = 0  # The most that a graph may have; zero for one process.
    # Pairs of the program and a plan that agreed: in all, and with each optimisation and each choice.
    pairs: Counter[str] = field(default_factory=Counter)

    def call(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = [str(self.hirundo), *arguments]
        (self.folder / "command").write_text(shlex.join(command) + "\n")
        try:
            done = subprocess.run(command, cwd=self.folder, capture_output=True, timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure(f"it hangs: still running after {TIMEOUT_SECONDS} s") from None
        errors = done.stderr.decode(errors="replace")
        if done.returncode not in (0, 1, 2) or SANITIZER_REPORT.search(errors) or BROKEN.search(errors):
            raise Failure(f"exit status {done.returncode}\n{errors[:3000]}")
        return done

    def ask(self, *arguments: str) -> bytes:
        done = self.call(*arguments)
        if done.returncode:
            raise Failure(done.stderr.decode(errors="replace")[:3000])
        return done.stdout

    def run(self, program: str, options: list[str]) -> Results:
        for path in self.folder.glob("out_*"):
            path.unlink()
        done = self.call("run", program, "--stats", "stats.json", *options)
        if done.returncode == 2:
            raise Failure(f"it was refused\n{done.stderr.decode(errors='replace')[:3000]}")
        if done.returncode:  # How far the inputs had been read by then depends on the plan.
            done.stderr = re.sub(rb"(?m)^hirundo: warning: .*: its text is not UTF-8;.*\n", b"", done.stderr)
        stats = json.loads((self.folder / "stats.json").read_bytes())
        counts = Counter({name: count for name, count in stats.items() if name.startswith("rows_")})
        # After a failure or a halt, an operator's count may include rows that ran ahead.
        finished = done.returncode == 0 and b"halt;" not in (self.folder / program).read_bytes()
        for operator in stats["operators"]:
            if finished and operator["kind"] in COUNTED_KINDS:
                counts[ROWS_OUT + operator["name"]] += operator["rows_out"]
        return {"exit status": b"%d" % done.returncode, "stderr": done.stderr, "stdout": done.stdout,
                **{name: b"%d" % count for name, count in counts.items()},
                **{path.name: path.read_bytes() for path in sorted(self.folder.glob("out_*"))}}

    def explain(self, options: list[str]) -> Any:
        """None if the plan is refused, as it is when one choice takes another away."""
        done = self.call("explain", self.program, "--json", *options)
        return None if done.returncode else json.loads(done.stdout)

    def variant(self, explanation: Any) -> str:
        """A label with random widths for the blocks that can be replicated."""
        widths = self.random.choice([["", "2", "3", "4"], ["", "2", "2", "2"], ["3"]])
        return "--variant=" + "_".join(self.random.choice(widths) * (block["obstacle"] is None) + block["kind"]
                                       for block in explanation["blocks"])

    def graph(self, plain: bool = False) -> Graph:
        """If `plain`, it has random widths and every other choice is the default."""
        rate = 0 if plain else self.random.choice([0, 0.15, 0.15, 0.5])
        switches = [switch for switch in OPTIMISATIONS if self.random.random() < rate]
        options = ["--disable=" + ",".join(switches)] * bool(switches)
        if not plain and self.random.random() < 0.05:
            options = ["-O0"]
        if self.ranks:
            options.append(f"--ranks={self.random.randint(2, self.ranks)}")
        threads = self.random.randint(1, 5)
        pool = f"--threads={threads}"
        explanation = json.loads(self.ask("explain", self.program, "--json", pool, *options))
        knobs = [] if plain else [knob for knob in explanation["knobs"] if self.random.random() < 0.7]
        has_variant = plain or self.random.random() < 0.7
        while True:
            wanted = [f"--choose={knob['key']}={self.random.choice(knob['options'])}" for knob in knobs]
            chosen = self.explain([pool, *options, *wanted]) if wanted else explanation
            if chosen and has_variant:
                wanted.append(self.variant(chosen))
                chosen = self.explain([pool, *options, *wanted])
            if chosen:
                break
            if not knobs:
                raise Failure("it refuses a variant whose widths it calls safe")
            knobs = self.random.sample(knobs, len(knobs) // 2)
        free = has_variant and all(knob["optimisation"] in EARLY for knob in knobs)
        return Graph(options + wanted, None if free else threads,
                     {remark["optimisation"] for remark in chosen["remarks"] if remark["applied"]},
                     {f"{knob['key'].partition('@')[0]}={knob['chosen']}" for knob in chosen["knobs"]})

    def sizes(self, threads: int | None = None) -> list[str]:
        scale = 1 if self.rows < LARGE_ROWS else 50
        limit = self.random.choice([f"--batch={self.random.randint(1, 9) * scale}", "--block-bytes=262144",
                                    f"--block-bytes={self.random.choice([1, 70, 200, 500]) * scale}"])
        return [f"--threads={threads or self.random.randint(1, 5)}", limit]

    def check_graph(self, graph: Graph, runs: int, options: list[str], expected: Results,
                    allowed: Callable[[Results], bool] = lambda _: False) -> None:
        """Its runs share a compile. Each must give what is expected, or else something `allowed`."""
        for sizes in sorted({tuple(self.sizes(graph.threads)) for _ in range(runs)}):
            actual = self.run(self.program, ["--engine=native", *options, *graph.options, *sizes])
            # Tests that could change places are operators of their own, even where they stay as they are.
            if graph.applied & RESHAPING or any(choice.startswith("order=") for choice in graph.choices):
                expected, actual = without_operator_counts(expected), without_operator_counts(actual)
            if expected != actual and not allowed(actual):
                compare(expected, actual)
            self.pairs.update(["all", *graph.applied, *graph.choices])


def compare(expected: Results, actual: Results) -> None:
    for name in {**expected, **actual}:
        wanted, given = expected.get(name, b"").splitlines(True), actual.get(name, b"").splitlines(True)
        if wanted != given:
            line = next(i for i, pair in enumerate(zip([*wanted, None], [*given, None])) if pair[0] != pair[1])
            raise Failure(f"{name} differs at line {line + 1}\n  reference: {repr(wanted[line:line + 2])[:600]}\n"
                          f"  this run:  {repr(given[line:line + 2])[:600]}")


def without_operator_counts(results: Results) -> Results:
    return {name: value for name, value in results.items() if not name.startswith(ROWS_OUT)}
