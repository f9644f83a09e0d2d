#!/usr/bin/env python3
"""Runs random River programs on random data, and checks that every plan gives what the reference engine gives.

Each program is compiled for several random graphs (switches, choices and widths), and each of those runs with several
random threads, batches and blocks. Outputs, rejects, exit status, stderr and counts of rows must agree; a program that
races may instead give any result that `explore` allows. The River that `lower` prints for a variant must agree too.
A hang, a crash and a sanitizer's report are failures. A case depends only on its seed and its kind:

    shapes   small programs on which the rewrites fire, or only just must not
    general  any code and any template
    timed    the same with event time and relations
    rates    graphs of filters with static rates
    races    shared variables, merges by arrival and cycles, on a few rows
"""

import argparse
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

from comparison import LARGE_ROWS, OPTIMISATIONS, Case, Failure, Results, compare, without_operator_counts
from generators.event_time import TimedBuilder
from generators.graph import Builder, program_files
from generators.races import race_program_files
from generators.rates import rate_program_files
from generators.shapes import ShapeBuilder

KINDS = ["shapes", "general", "shapes", "timed", "shapes", "rates", "shapes", "races", "shapes"]
SCHEDULES_MAX = 3000
REFERENCE = "--engine=reference"


def make_files(kind: str, random: Random, rows: int, bad_rate: float) -> dict[str, str]:
    if kind in ("rates", "races"):
        return rate_program_files(random, rows) if kind == "rates" else race_program_files(random)
    if kind == "shapes":
        return program_files(ShapeBuilder(random, rows), random.randint(2, 5), bad_rate)
    builder = (TimedBuilder if kind == "timed" else Builder)(random, rows)
    return program_files(builder, 5 if rows == LARGE_ROWS else 8, bad_rate)


def without_failure_site(results: Results) -> Results:
    """Another text of the program has other lines, and its replicas may meet another failure of the same row first."""
    warnings = rb"(?m)^\w+\.river:\d+:\d+: warning: .*\n(?: .*\n)*"
    site = rb"(?ms)^\w+\.river:\d+:\d+: error: .*\n    in [^,]*"
    return {**without_operator_counts(results), "stderr": re.sub(site, b"", re.sub(warnings, b"", results["stderr"]))}


def is_explored(exploration: Any, results: Results) -> bool:
    if results["exit status"] != b"0":
        return any(f"error: {result['failure'].rpartition(', in ')[0]}\n".encode() in results["stderr"]
                   for result in exploration["results"] if result["failure"])
    return any(all(output["text"].encode() == results[f"out_{output['output']}.csv"] for output in result["outputs"])
               for result in exploration["results"] if not result["failure"])


def check_lowered(case: Case, options: list[str], rejects: list[str], expected: Results) -> None:
    (case.folder / "lowered.river").write_bytes(case.ask("lower", "p.river", *options))
    wanted = without_failure_site(expected)
    compare(wanted, without_failure_site(case.run("lowered.river", [REFERENCE, *rejects])))
    if case.random.random() < 0.15:
        native = ["--engine=native", "--disable=fission", *rejects, *case.sizes()]
        compare(wanted, without_failure_site(case.run("lowered.river", native)))


def run_case(case: Case, kind: str, graphs: int, runs: int) -> None:
    random = case.random
    large = kind != "races" and random.random() < (0.03 if kind == "shapes" else 0.15)
    case.rows = LARGE_ROWS if large else random.choice([3, 60, 60, 300, 900])
    rejects = ["--rejects", "out_rejects"] * (random.random() < 0.4)
    bad_rate = 0.05 if rejects else random.choice([0, 0, 0, 0, 2 / case.rows])
    files = make_files(kind, random, case.rows, bad_rate)
    for name, text in files.items():
        (case.folder / name).write_bytes(text.encode(errors="surrogateescape"))
    expected = case.run("p.river", [REFERENCE, *rejects])
    if "@Commutative()" in files["p.river"]:  # Both engines run what the annotation makes of it.
        (case.folder / "bare.river").write_text(re.sub(r"@Commutative\(\)( @Parallel\(\))?", "", files["p.river"]))
        compare(without_failure_site(case.run("bare.river", [REFERENCE, *rejects])), without_failure_site(expected))
    exploration = {"results": [], "complete": False}
    if kind == "races":
        exploration = json.loads(case.ask("explore", "p.river", "--json", f"--schedules={SCHEDULES_MAX}"))
        if exploration["complete"] and not is_explored(exploration, expected):
            raise Failure("`explore` does not allow what the reference engine gives")
        case.pairs["explored"] += bool(exploration["complete"])
    drawn = [case.graph(plain=i == 0) for i in range(graphs)]
    for graph in drawn:
        case.check_graph(graph, runs, rejects, expected, lambda actual: is_explored(exploration, actual))
    # Replicas of filters are no part of the graph. One that has lost dead operators may use fewer columns, and so be a
    # program with fewer bad rows.
    if kind != "rates" and not (bad_rate and "redundancy" in drawn[0].applied):
        check_lowered(case, drawn[0].options, rejects, expected)


def judge(arguments: argparse.Namespace, seed: int) -> Counter[str]:
    """The folder of a case that fails is kept."""
    kind = arguments.kind or KINDS[seed % len(KINDS)]
    folder = Path(tempfile.mkdtemp(prefix=f"hirundo-differential-{seed}-"))
    case = Case(arguments.hirundo.resolve(), folder, Random(seed), 0, ranks=arguments.ranks)
    try:
        run_case(case, kind, arguments.plans, arguments.runs)
        shutil.rmtree(folder)
        case.pairs["passed"] += 1
    except Failure as failure:
        case.pairs["failed"] += 1
        replay = [sys.argv[0], f"--hirundo={arguments.hirundo}", f"--seed={seed}", "--count=1", f"--kind={kind}",
                  f"--plans={arguments.plans}", f"--runs={arguments.runs}", f"--ranks={arguments.ranks}"]
        command = (folder / "command").read_text()
        print(f"FAILED: {shlex.join(replay)}\n  cd {folder} && {command}{failure}\n", flush=True)
    return case.pairs


def report(total: Counter[str]) -> None:
    print("| Applied | Pairs |\n|---|--:|")
    for name in [*OPTIMISATIONS, *sorted(name for name in total if "=" in name)]:
        print(f"| {name} | {total[name]} |")
    print(f"\n{total['all']} pairs of a program and a plan agreed; {total['explored']} programs were explored in full")
    print(f"{total['passed']} passed, {total['failed']} failed")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hirundo", type=Path, default=Path("build/hirundo"), help="the program under test")
    parser.add_argument("--seed", type=int, default=1, help="the first case's seed; the others count up from it")
    parser.add_argument("--count", type=int, default=10, help="how many programs to try")
    parser.add_argument("--pairs", type=int, default=0, help="go on, unless one has failed, until so many pairs agree")
    parser.add_argument("--kind", choices=sorted(set(KINDS)), help="only programs of this kind")
    parser.add_argument("--plans", type=int, default=3, help="how many graphs to compile for each program")
    parser.add_argument("--runs", type=int, default=6, help="how many sizes to draw for each graph")
    parser.add_argument("--ranks", type=int, default=0, help="run each graph on from two up to so many ranks")
    parser.add_argument("--jobs", type=int, default=1, help="programs to try at once")
    arguments = parser.parse_args()
    total = Counter[str]()
    with tempfile.TemporaryDirectory(prefix="hirundo-cache-") as cache, ThreadPoolExecutor(arguments.jobs) as pool:
        os.environ["XDG_CACHE_HOME"] = os.environ["XDG_STATE_HOME"] = cache
        seeds = range(arguments.seed, arguments.seed + arguments.count)
        while seeds:
            total = sum(pool.map(lambda seed: judge(arguments, seed), seeds), total)
            lacking = 0 if total["failed"] else arguments.pairs - total["all"]
            seeds = range(seeds.stop, seeds.stop - (-lacking // (arguments.plans * arguments.runs)))
    report(total)
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
