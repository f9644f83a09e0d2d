#!/usr/bin/env python3
"""Runs random SQL queries on random rows, and checks the reference engine against SQLite and native plans against it.

SQLite answers a CQL query at every instant, and the streams of changes are worked out from those answers. A case
depends only on its seed, and the folder of one that fails is kept, with the failing command in its file `command`.
"""

import argparse
import os
import re
import shutil
import sqlite3
import sys
import tempfile
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random

from comparison import Case, Failure, compare
from generators.sql_data import EPOCH, INTEGER, STAMP, TEXT, Cell, Input, Row, Timing, inputs
from generators.sql_expressions import in_python, spelt
from generators.sql_queries import Generator, Query, names

WRAPPERS = ["{}", "ISTREAM({})", "DSTREAM({})", "RSTREAM({})", "{} EMIT CHANGES", "{} EMIT CHANGES"]
LARGE_ROWS = 6000  # Timed inputs take turns of 4,096. SQLite would take too long over so many.
SQLITE_STEPS_MAX = 20_000_000
FIELD = re.compile(r'("(?:[^"]|"")*"|[^,\n]*)([,\n])')


class TooLarge(Exception):
    """SQLite cannot parse so deep a query, or its joins multiply too many rows to be worth the wait."""


@dataclass
class Problem:
    inputs: list[Input]
    views: list[tuple[str, Query]]
    query: Query
    timing: Timing

    def script(self, for_sqlite: bool) -> str:
        commands = [each.declaration for each in self.inputs if not for_sqlite]
        commands += [f"CREATE VIEW {name} AS {query.wrapper.format(query.text)};" for name, query in self.views]
        return spelt("\n".join([*commands, self.query.wrapper.format(self.query.text), ""]), for_sqlite)


def problem_of(random: Random, may_be_large: bool) -> Problem:
    family = random.choice(["final"] * 5 + ["cql"] * 4 + ["late"] * 2)
    wrapper = random.choice(WRAPPERS) if family == "cql" else "{}"
    timing = Timing(random.choice([INTEGER, STAMP]), watermarked=family != "final" or random.random() < 0.7,
                    late=family == "late" or (family == "cql" and random.random() < 0.3))
    generator = Generator(random, timing, cql=family == "cql", rstream=wrapper.startswith("RSTREAM"))
    depth = random.choice([0, 0, 1, 1, 2])
    query = generator.query_in_time() if family == "late" else generator.query(depth)
    most = random.choice([6, 14, 14 if depth else 60])
    if family == "late" and may_be_large:
        most = LARGE_ROWS
    used = [each for each in inputs(random, most, timing) if each.name in generator.used]
    if family == "cql" and not any(each.instants for each in used):
        return problem_of(random, may_be_large)  # With no row there is no instant to ask about.
    query.wrapper = wrapper
    return Problem(used, generator.views, query, timing)


def database_of(problem: Problem) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    database.create_function("in_python", 2, in_python)
    for each in problem.inputs:
        each.load(database)
    database.executescript("PRAGMA case_sensitive_like = ON; CREATE TABLE clock AS SELECT 0 AS now, 0 AS past;"
                           "CREATE TABLE numbers AS SELECT value AS n FROM json_each('[0,1,2,3,4,5,6,7,8]');")
    steps = iter(range(SQLITE_STEPS_MAX // 10000))
    database.set_progress_handler(lambda: next(steps, None) is None, 10000)
    return database


def rounded(row: Row) -> Row:
    return tuple(round(cell, 8) if isinstance(cell, float) else cell for cell in row)


def rows_of(database: sqlite3.Connection, problem: Problem, query: Query) -> list[Row]:
    text = spelt(query.text, for_sqlite=True)

    def answer(now: float) -> list[Row]:
        database.execute("UPDATE clock SET now = ?, past = ?", [round(now), now != round(now)])
        return [rounded(row) for row in database.execute(text)]

    instants = set[int]().union(*(each.instants for each in problem.inputs))
    last = max(instants, default=0)
    if query.wrapper == "{}":
        return answer(last)
    rows: list[Row] = []
    before = Counter[Row]()
    steps = [0, 1e-6] if problem.timing.kind == STAMP else [0]
    for now in [*(second + step for second in range(min(instants), last) for step in steps), last]:
        after = Counter(answer(now))
        if query.wrapper.endswith("CHANGES"):
            rows += [(now, "-", *row) for row in (before - after).elements()]
            rows += [(now, "+", *row) for row in (after - before).elements()]
        else:
            chosen = {"I": after - before, "D": before - after, "R": after if now in instants else Counter[Row]()}
            rows += [(now, *row) for row in chosen[query.wrapper[0]].elements()]
        before = after
    return [rounded(row) for row in rows]


def ask_sqlite(problem: Problem) -> list[Row]:
    try:
        with closing(database_of(problem)) as database:
            for name, query in problem.views:
                if query.wrapper == "{}":
                    database.execute(spelt(f"CREATE VIEW {name} AS {query.text}", for_sqlite=True))
                    continue
                database.execute(f"CREATE TABLE {name} (time, {names(len(query.kinds))})")
                database.executemany(f"INSERT INTO {name} VALUES (?{', ?' * len(query.kinds)})",
                                     rows_of(database, problem, query))
            return rows_of(database, problem, problem.query)
    except sqlite3.OperationalError as error:
        if re.search("interrupted|parser stack overflow", str(error)):
            raise TooLarge() from None
        raise Failure(f"SQLite: {error}") from None


def read_rows(output: str, kinds: list[str]) -> list[Row]:
    def cell(text: str, kind: str) -> Cell:
        if text and kind == STAMP:
            return (datetime.fromisoformat(text) - EPOCH).total_seconds()
        return None if not text else text.strip('"') if kind == TEXT else float(text)
    fields = [match[1] for match in FIELD.finditer(output)][len(kinds):]
    return [rounded(tuple(map(cell, fields[start:], kinds))) for start in range(0, len(fields), len(kinds))]


def check_against_sqlite(problem: Problem, expected: list[Row], output: bytes) -> None:
    wrapper = problem.query.wrapper
    leading = [problem.timing.kind] * (wrapper != "{}") + [TEXT] * wrapper.endswith("CHANGES")
    actual = read_rows(output.decode(), leading + problem.query.kinds)
    missing, extra = Counter(expected) - Counter(actual), Counter(actual) - Counter(expected)
    if missing or extra:
        raise Failure(f"missing: {list(missing.elements())[:5]}\nextra: {list(extra.elements())[:5]}")
    compared = 1 if leading else len(problem.query.kinds) * problem.query.ordered
    if [row[:compared] for row in expected] != [row[:compared] for row in actual]:
        raise Failure("the rows are out of order")


def run_case(hirundo: Path, folder: Path, seed: int, plans: int) -> None:
    random = Random(seed)
    problem = problem_of(random, plans > 0)
    for each in problem.inputs:
        (folder / f"{each.name}.csv").write_text(each.text())
    (folder / "q.sql").write_text(problem.script(for_sqlite=False))
    (folder / "sqlite.sql").write_text(problem.script(for_sqlite=True))
    large = any(len(each.rows) >= LARGE_ROWS // 3 for each in problem.inputs)
    expected = [] if large else ask_sqlite(problem)
    case = Case(hirundo, folder, random, 0, "q.sql")
    reference = case.run("q.sql", ["--engine", "reference"])
    if reference["exit status"] != b"0":
        raise Failure(reference["stderr"].decode())
    if not large:
        check_against_sqlite(problem, expected, reference["stdout"])
    for plan in range(plans):
        case.check_graph(case.graph(plain=plan == 0), 3, [], reference)
    if plans:
        (folder / "lowered.river").write_bytes(case.ask("lower", "q.sql"))
        compare({"stdout": reference["stdout"]}, {"stdout": case.ask("run", "lowered.river", "--engine", "reference")})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--hirundo", type=Path, default=Path("build/hirundo"), help="the program under test")
    parser.add_argument("--seed", type=int, default=1, help="the first case's seed; the others count up from it")
    parser.add_argument("--count", type=int, default=200, help="how many cases to run")
    parser.add_argument("--plans", type=int, default=0, help="how many graphs to compile for each")
    arguments = parser.parse_args()
    outcomes = Counter({"passed": 0, "too large": 0, "failed": 0})
    with tempfile.TemporaryDirectory(prefix="hirundo-cache-") as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        for seed in range(arguments.seed, arguments.seed + arguments.count):
            folder = Path(tempfile.mkdtemp(prefix=f"hirundo-differential-sql-{seed}-"))
            try:
                run_case(arguments.hirundo.resolve(), folder, seed, arguments.plans)
                outcomes["passed"] += 1
            except TooLarge:
                outcomes["too large"] += 1
            except Failure as failure:
                outcomes["failed"] += 1
                print(f"FAILED seed {seed}, in {folder}: {failure}\n", flush=True)
                continue
            shutil.rmtree(folder)
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
