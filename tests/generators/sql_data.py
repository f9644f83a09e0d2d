"""Random inputs for SQL queries, as files for Hirundo and as tables for SQLite.

Values come from small sets, so that there are NULLs, duplicates and ties, and every sum of floats is exact.
"""

import sqlite3
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random

Cell = int | float | str | None
Row = tuple[Cell, ...]

INTEGER, FLOAT, TEXT, STAMP = "BIGINT", "DOUBLE", "TEXT", "TIMESTAMP"  # To SQLite, a stamp is its seconds.
WORDS = ["a", "b", "ab", "B", "", "é x", "a,b"]
VALUE_COLUMNS = {"k": INTEGER, "v": INTEGER, "w": FLOAT, "t": TEXT}
STREAMS, TABLE, CHANGING = ("s", "r"), "d", "c"
NEVER = 10 ** 9
EPOCH = datetime(1970, 1, 1)


def csv_cell(cell: Cell) -> str:
    return "" if cell is None else f'"{cell}"' if isinstance(cell, str) else str(cell)


@dataclass
class Timing:
    kind: str
    watermarked: bool
    late: bool  # Whether rows may be behind the watermark.


@dataclass
class Input:
    name: str
    declaration: str
    rows: list[Row]  # Those of the file.
    # For SQLite: id, ts, the value columns, the watermark that the row met, and when it is deleted.
    facts: list[Row] = field(default_factory=list)
    instants: set[int] = field(default_factory=set)

    def text(self) -> str:
        return "".join(",".join(map(csv_cell, row)) + "\n" for row in self.rows)

    def load(self, database: sqlite3.Connection) -> None:
        database.execute(f"CREATE TABLE {self.name} (id, ts, k, v, w, t, mark, gone)")
        database.executemany(f"INSERT INTO {self.name} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", self.facts)


def values(random: Random, nulls: float) -> Row:
    cells: Row = (random.randint(0, 3), random.randint(-3, 6), random.randint(-6, 6) / 2, random.choice(WORDS))
    return tuple(None if random.random() < nulls else cell for cell in cells)


def time_cell(seconds: int, kind: str) -> Cell:
    return str(EPOCH + timedelta(seconds=seconds)) if kind == STAMP else seconds


def columns(nulls: float) -> str:
    return ", ".join(f"{name} {kind}{'' if nulls else ' NOT NULL'}" for name, kind in VALUE_COLUMNS.items())


def stream(random: Random, name: str, count: int, timing: Timing) -> Input:
    nulls, delay, now = random.choice([0, 0.1, 0.4]), random.choice([0, 0, 2, 5]), random.randint(-8, 3)
    watermark = f", WATERMARK FOR ts AS ts - INTERVAL '{delay}' SECOND" * timing.watermarked
    made = Input(name, f"CREATE STREAM {name} (id BIGINT, ts {timing.kind}, {columns(nulls)}{watermark}) "
                       f"WITH (path = '{name}.csv');", [])
    mark = -NEVER
    for number in range(count):
        now += random.choice([0, 0, 1, 1, 2, 7])
        time = now - random.randint(0, delay + 4 * timing.late)
        made.rows.append((number, time_cell(time, timing.kind), *values(random, nulls)))
        made.facts.append((number, time, *made.rows[-1][2:], mark, NEVER))
        if time >= mark:
            made.instants.add(time)
        if timing.watermarked:
            mark = max(mark, time - delay)
    return made


def table(random: Random, count: int) -> Input:
    nulls = random.choice([0, 0.2])
    rows = [values(random, nulls) for _ in range(count)]
    return Input(TABLE, f"CREATE TABLE {TABLE} ({columns(nulls)}) WITH (path = '{TABLE}.csv');", rows,
                 [(number, -NEVER, *row, -NEVER, NEVER) for number, row in enumerate(rows)])


def changing_table(random: Random, count: int, kind: str) -> Input:
    made = Input(CHANGING, f"CREATE TABLE {CHANGING} (ts {kind}, op TEXT, {columns(0.2)}, WATERMARK FOR ts AS ts) "
                           f"WITH (path = '{CHANGING}.csv', op_column = 'op');", [])
    now = random.randint(-8, 3)
    present: list[int] = []
    for _ in range(count):
        now += random.choice([0, 0, 1, 3])
        made.instants.add(now)
        if present and random.random() < 0.4:
            place = present.pop(random.randrange(len(present)))
            made.facts[place] = (*made.facts[place][:-1], now)
            made.rows.append((time_cell(now, kind), "-", *made.facts[place][2:-2]))
        else:
            present.append(len(made.facts))
            made.rows.append((time_cell(now, kind), "+", *values(random, 0.2)))
            made.facts.append((len(made.facts), now, *made.rows[-1][2:], -NEVER, NEVER))
    return made


def inputs(random: Random, most: int, timing: Timing) -> list[Input]:
    def count() -> int:
        return random.choice([0, 1, most // 3, most // 2, most, most, most, most])
    return [*(stream(random, name, count(), timing) for name in STREAMS),
            table(random, min(count(), 6)), changing_table(random, count(), timing.kind)]
