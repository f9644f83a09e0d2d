"""Random queries, each spelt for Hirundo and for SQLite.

For SQLite, windows in event time are written out in plain SQL, and a CQL window is its contents at the time in the
table `clock`, or a microsecond past it. No query's rows depend on an order that SQL leaves open.
"""

from dataclasses import dataclass, field
from random import Random

from generators.sql_data import CHANGING, FLOAT, INTEGER, NEVER, STAMP, STREAMS, TABLE, TEXT, VALUE_COLUMNS, Timing
from generators.sql_expressions import (COMPARISONS, KINDS, RATIO, Scope, aggregate, column, condition, either,
                                        expression)

NOW = "(SELECT now FROM clock)"
JOINS = ["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "CROSS"]

Items = list[tuple[str, str]]  # Expressions and their types.


@dataclass
class Source:
    """What stands after FROM. Each role is a column of the scope, or empty."""
    text: str
    scope: Scope
    time: str = ""
    arrival: str = ""  # Numbers the rows.
    start: str = ""  # Of a window.
    end: str = ""
    filter: str = "TRUE"  # What SQLite needs in WHERE, for a join that it lacks.

    def items(self, roles: list[str]) -> Items:
        return [(getattr(self, role), self.scope[getattr(self, role)]) for role in roles]


ROLES = ["time", "arrival", "start", "end"]


@dataclass
class Query:
    """Its columns are c0, c1 and so on."""
    text: str
    kinds: list[str]
    roles: dict[str, int] = field(default_factory=dict)
    ordered: bool = False
    wrapper: str = "{}"  # Makes a stream of it.


def seconds(count: int) -> str:
    return either(f"INTERVAL '{count}' SECOND", str(count))


def floor_to(value: str, unit: int) -> str:
    return f"({value} - ({value} % {unit} + {unit}) % {unit})"


def names(count: int) -> str:
    return ", ".join(f"c{place}" for place in range(count))


def kinds_of(items: Items) -> list[str]:
    return [kind for _, kind in items]


def select_list(items: Items) -> str:
    return ", ".join(f"{text} AS c{place}" for place, (text, _) in enumerate(items))


@dataclass
class Generator:
    random: Random
    timing: Timing
    cql: bool
    rstream: bool  # Its instants are those with input, so there are no slides and no streams made by queries.
    used: set[str] = field(default_factory=set)
    views: list[tuple[str, Query]] = field(default_factory=list)
    aliases: int = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def alias(self) -> str:
        self.aliases += 1
        return f"a{self.aliases}"

    def input(self, name: str, text: str) -> Source:
        self.used.add(name)
        alias = self.alias()
        source = Source(f"{text} AS {alias}", {f"{alias}.{name}": kind for name, kind in VALUE_COLUMNS.items()})
        if name in STREAMS:
            source.time, source.arrival = f"{alias}.ts", f"{alias}.id"
            source.scope |= {source.time: self.timing.kind, source.arrival: INTEGER}
        return source

    def stream(self) -> Source:
        name = self.random.choice(STREAMS)
        return self.input(name, self.punctual(name))

    def punctual(self, name: str) -> str:
        return either(name, f"(SELECT * FROM {name} WHERE ts >= mark{f' AND ts <= {NOW}' * self.cql})")

    def cql_window(self) -> Source:
        name, size, slide = self.random.choice(STREAMS), self.random.randint(1, 9), self.random.randint(1, 5)
        rows, edge = size // 2 + 1, floor_to(NOW, slide)
        windows = {"[NOW]": f"ts = {NOW} AND NOT (SELECT past FROM clock)",
                   f"[RANGE {size} SECONDS]": f"ts > {NOW} - {size}",
                   f"[RANGE {size}]": f"ts > {NOW} - {size}", f"[ROWS {rows}]": f"newer <= {rows}",
                   f"[PARTITION BY k ROWS {rows}]": f"newer_of_key <= {rows}"}
        if not self.timing.late:  # With these, some queries keep their late rows.
            windows[""] = windows["[RANGE UNBOUNDED]"] = "1"
        if not self.rstream:
            windows[f"[RANGE {size} SECONDS SLIDE {slide} SECONDS]"] = f"ts > {edge} - {size} AND ts <= {edge}"
        window, newest = self.random.choice([*windows, "[NOW]"]), "ORDER BY ts DESC, id DESC"
        contents = (f"(SELECT * FROM (SELECT *, ROW_NUMBER() OVER ({newest}) AS newer, "
                    f"ROW_NUMBER() OVER (PARTITION BY k {newest}) AS newer_of_key FROM {name} "
                    f"WHERE ts <= {NOW} AND ts >= mark) WHERE {windows[window]})")
        source = self.input(name, either(f"{name} {window}", contents))
        return Source(source.text, source.scope)

    def window_function(self, size: int, kinds: str = "TTHS") -> Source:
        name, kind = self.random.choice(STREAMS), self.random.choice(kinds)
        slide = size if kind == "T" else self.random.randint(1, 6)
        ours = theirs = name
        if not self.timing.late and self.chance(0.2):
            ours = theirs = self.random.choice([f"(SELECT * FROM {name} WHERE v IS DISTINCT FROM 1)",
                                                f"(SELECT * FROM {name} UNION ALL SELECT * FROM {STREAMS[0]})"])
            self.used.add(STREAMS[0])
        if kind == "S":
            key = self.random.choice(["", "PARTITION BY k"])
            session = f"OVER ({key + ',' if key else 'PARTITION BY'} session)"
            ours = f"SESSION({ours} {key}, ts, {seconds(size)})"
            theirs = (f"(SELECT *, MIN(ts) {session} AS window_start, MAX(ts) {session} + {size} AS window_end FROM "
                      f"(SELECT *, SUM(fresh) OVER ({key} ORDER BY ts) AS session FROM (SELECT *, "
                      f"COALESCE(ts - LAG(ts) OVER ({key} ORDER BY ts) >= {size}, 1) AS fresh FROM {theirs})))")
        else:
            ours = (f"TUMBLE({ours}, ts, {seconds(size)})" if kind == "T"
                    else f"HOP({ours}, ts, {seconds(slide)}, {seconds(size)})")
            theirs = (f"(SELECT *, window_start + {size} AS window_end FROM (SELECT *, {floor_to('ts', slide)} - "
                      f"n * {slide} AS window_start FROM {theirs}, numbers) "
                      "WHERE window_end > ts AND window_end > mark)")
        source = self.input(name, either(ours, theirs))
        alias = source.time.split(".")[0]
        start, end = f"{alias}.window_start", f"{alias}.window_end"
        return Source(source.text, source.scope | dict.fromkeys([start, end], self.timing.kind), start=start, end=end)

    def rewindowed(self, query: Query) -> Source:
        """Windows over a time that a query has passed on."""
        time, size = f"c{query.roles[self.random.choice([role for role in query.roles if role != 'arrival'])]}", 6
        start, alias = floor_to(time, size), self.alias()
        text = either(f"TUMBLE(({query.text}), {time}, {seconds(size)})",
                      f"(SELECT *, {start} AS window_start, {start} + {size} AS window_end FROM ({query.text}))")
        scope = {f"{alias}.c{place}": kind for place, kind in enumerate(query.kinds)}
        start, end = f"{alias}.window_start", f"{alias}.window_end"
        return Source(f"{text} AS {alias}", scope | dict.fromkeys([start, end], self.timing.kind), start=start, end=end)

    def leaf(self) -> Source:
        if self.cql:
            contents = f"(SELECT * FROM {CHANGING} WHERE ts <= {NOW} AND gone > {NOW})"
            return self.input(CHANGING, either(CHANGING, contents)) if self.chance(0.2) else self.cql_window()
        if self.chance(0.3):
            return self.window_function(self.random.randint(1, 8))
        return self.input(TABLE, TABLE) if self.chance(0.15) else self.stream()

    def named(self, query: Query, text: str) -> Source:
        alias = self.alias()
        roles = {role: f"{alias}.c{place}" for role, place in query.roles.items()}
        return Source(f"{text} AS {alias}", {f"{alias}.c{i}": kind for i, kind in enumerate(query.kinds)}, **roles)

    def view(self, name: str, query: Query) -> Source:
        if query.wrapper == "{}":
            return self.named(query, name)
        size = self.random.randint(1, 6)
        window, size = self.random.choice([("[NOW]", 1), (f"[RANGE {size}]", size), ("", NEVER)])
        contents = f"(SELECT * FROM {name} WHERE time <= {NOW} AND time > {NOW} - {size})"
        return self.named(query, either(f"{name} {window}", contents))

    def item(self, depth: int) -> Source:
        if self.views and self.chance(0.3):
            return self.view(*self.random.choice(self.views))
        if depth <= 0 or self.chance(0.4):
            return self.leaf()
        query = self.query(depth - 1)
        if not self.cql and set(query.roles) - {"arrival"} and self.chance(0.3):
            return self.rewindowed(query)
        if self.cql and self.timing.kind == INTEGER and not self.rstream and self.chance(0.3):
            query.wrapper = self.random.choice(["ISTREAM({})", "ISTREAM({})", "DSTREAM({})"])
        elif self.chance(0.15):
            return self.named(query, f"(WITH named AS ({query.text}) SELECT * FROM named)")
        elif self.chance(0.75):
            return self.named(query, f"({query.text})")
        self.views.append((f"view{len(self.views)}", query))
        return self.view(*self.views[-1])

    def equality(self, left: Scope, right: Scope) -> str:
        kind = self.random.choice(KINDS)
        operator = "IS NOT DISTINCT FROM" if self.chance(0.1) else "="
        other = FLOAT if kind == INTEGER and self.chance(0.1) else kind
        return f"({expression(self.random, left, kind, 1)} {operator} {column(self.random, right, other)})"

    def match(self, left: Source, right: Source) -> str:
        terms = [self.equality(left.scope, right.scope) for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        if left.start and right.start and self.chance(0.7):
            terms += [f"{left.start} = {right.start}", f"{left.end} = {right.end}"][:self.random.randint(1, 2)]
        if left.time and right.time and self.chance(0.6):
            low = self.random.randint(-5, 2)
            terms += self.random.sample([f"{right.time} {self.random.choice(['>', '>='])} {left.time} + {seconds(low)}",
                                         f"{right.time} - {seconds(low + self.random.randint(0, 7))} <= {left.time}"],
                                        self.random.choice([1, 2, 2, 2]))
        if not terms or self.chance(0.3):
            scope = self.random.choice([left.scope, right.scope, left.scope | right.scope])
            terms.append(condition(self.random, scope, 1))
        return " AND ".join(terms)

    def asof_join(self, left: Source) -> Source:
        name, kind = self.random.choice(STREAMS), self.random.choice(["", "LEFT"])
        right, operator = self.input(name, self.punctual(name)), self.random.choice([">=", ">"])
        if not self.timing.late and not self.cql and self.chance(0.3):
            operator = self.random.choice(["<=", "<"])
        alias = right.time.split(".")[0]
        keys = f"{column(self.random, left.scope, INTEGER)} = {alias}.k AND " * self.chance(0.8)
        match, order = f"{keys}{left.time} {operator} {right.time}", "DESC" if ">" in operator else "ASC"
        nearest = f"{alias}.id = (SELECT id FROM {right.text} WHERE {match} ORDER BY ts {order}, id DESC LIMIT 1)"
        return Source(f"{left.text} {either('ASOF', '')} {kind} JOIN {right.text} ON {either(match, nearest)}",
                      left.scope | right.scope, left.time, left.arrival)

    def unnest(self, left: Source) -> Source:
        alias, kind = self.alias(), self.random.choice([INTEGER, TEXT])
        items = ", ".join(expression(self.random, left.scope, kind, 1) for _ in range(self.random.randint(1, 3)))
        empty, join = condition(self.random, left.scope, 0), self.random.choice(["INNER", "LEFT"])
        each = either(f"UNNEST(CASE WHEN {empty} THEN NULL ELSE [{items}] END) AS {alias} (value)",
                      f"json_each(CASE WHEN {empty} THEN '[]' ELSE json_array({items}) END) AS {alias}")
        return Source(f"{left.text} {join} JOIN {each} ON TRUE", left.scope | {f"{alias}.value": kind})

    def join(self, left: Source, depth: int) -> Source:
        if left.time and self.chance(0.15):
            return self.asof_join(left)
        if self.chance(0.08):
            return self.unnest(left)
        right = self.input(TABLE, TABLE) if self.chance(0.2) else self.item(depth)
        return self.joined(left, right, self.random.choice(JOINS), self.match(left, right))

    def using_join(self) -> Source:
        left, right, kind = self.leaf(), self.leaf(), self.random.choice(["INNER", "LEFT", "RIGHT", "FULL"])
        keys = self.random.sample(list(VALUE_COLUMNS), self.random.randint(1, 2))
        scope = left.scope | right.scope | {key: VALUE_COLUMNS[key] for key in keys}
        return Source(f"{left.text} {kind} JOIN {right.text} USING ({', '.join(keys)})", scope)

    def joined(self, left: Source, right: Source, kind: str, match: str) -> Source:
        if kind in ("SEMI", "ANTI"):
            exists = f"{'NOT ' * (kind == 'ANTI')}EXISTS (SELECT 1 FROM {right.text} WHERE {match})"
            return Source(left.text + either(f" {kind} JOIN {right.text} ON {match}", ""), left.scope, left.time,
                          left.arrival, left.start, left.end, either("TRUE", exists))
        # Some versions of SQLite lose the padded rows if a part of the condition is a constant.
        match = either(match, f"({match}) OR random() IS NULL")
        joined = Source(f"{left.text} {kind} JOIN {right.text}" + f" ON {match}" * (kind != "CROSS"),
                        left.scope | right.scope)
        if kind in ("INNER", "LEFT"):
            joined.start, joined.end = left.start, left.end
        return joined

    def source(self, depth: int) -> Source:
        source = self.item(depth)
        for chance in (0.35, 0.15):
            if source.filter != "TRUE" or not self.chance(chance):
                break
            source = self.join(source, depth - 1)
        return source

    def scalar_subquery(self, scope: Scope, depth: int) -> tuple[str, str]:
        inner = self.item(depth)
        call, kind = aggregate(self.random, inner.scope)
        where = f" WHERE {column(self.random, inner.scope, INTEGER)} = {column(self.random, scope, INTEGER)}"
        return f"(SELECT {call} FROM {inner.text}{where * self.chance(0.6)})", kind

    def subquery_test(self, source: Source, depth: int) -> str:
        if self.chance(0.25):
            value, kind = self.scalar_subquery(source.scope, depth)
            other = "0.7071e0" if kind == RATIO else expression(self.random, source.scope, kind, 1)
            return f"{other} {self.random.choice(COMPARISONS)} {value}"
        inner, negation, kind = self.item(depth), "NOT " * self.chance(0.4), self.random.choice(KINDS)
        if self.chance(0.5):
            return f"{negation}EXISTS (SELECT 1 FROM {inner.text} WHERE {self.match(source, inner)})"
        where = f" WHERE {self.match(source, inner)}" * self.chance(0.3)
        return (f"{expression(self.random, source.scope, kind, 1)} {negation}IN "
                f"(SELECT {expression(self.random, inner.scope, kind, 1)} FROM {inner.text}{where})")

    def rows_of(self, source: Source, depth: int) -> str:
        terms = [source.filter] * (source.filter != "TRUE") + [condition(self.random, source.scope)] * self.chance(0.3)
        if depth >= 0 and self.chance(0.12):
            other = f" OR {condition(self.random, source.scope, 0)}" * self.chance(0.25)
            terms.append(f"({self.subquery_test(source, depth - 1)}{other})")
        return f"FROM {source.text}" + f" WHERE {' AND '.join(terms)}" * bool(terms)

    def values(self, scope: Scope, count: int) -> Items:
        ratios = [(name, RATIO) for name in scope if scope[name] == RATIO]
        kinds = [self.random.choice(KINDS) for _ in range(count)]
        return [(expression(self.random, scope, kind), kind) for kind in kinds] + ratios[:1]

    def projection(self, source: Source, depth: int) -> Query:
        roles = [role for role in ROLES if getattr(source, role)] if self.chance(0.7) else []
        items = source.items(roles) + self.values(source.scope, self.random.randint(1, 4))
        if depth >= 0 and self.chance(0.06):
            items.append(self.scalar_subquery(source.scope, depth - 1))
        distinct = "DISTINCT " * (self.chance(0.2) and all(kind != RATIO for _, kind in items))
        return Query(f"SELECT {distinct}{select_list(items)} {self.rows_of(source, depth)}", kinds_of(items),
                     {role: place for place, role in enumerate(roles)})

    def grouping(self, source: Source, rows: str, by_window: bool) -> Query:
        roles = self.random.choice([["start", "end"], ["start", "end"], ["start"], ["end"]]) * by_window
        keys = source.items(roles)
        keys += [key for key in self.values(source.scope, self.random.choice([0, 1, 1, 2])) if key[1] != RATIO]
        items = keys + [aggregate(self.random, source.scope) for _ in range(self.random.randint(1, 3))]
        text = f"SELECT {select_list(items)} {rows}"
        if keys:
            text += " GROUP BY " + ", ".join(str(place + 1) for place in range(len(keys)))
        if self.chance(0.2):
            text += f" HAVING {condition(self.random, dict(items[len(keys):]), 0)}"
        return Query(text, kinds_of(items), {role: i for i, role in enumerate(roles)} if len(roles) > 1 else {})

    def orderings(self, keys: list[str]) -> str:
        def ordering(key: str) -> str:
            nulls = self.random.choice([either("", "NULLS LAST"), "NULLS FIRST", "NULLS LAST"])
            return f"{key} {self.random.choice(['ASC', 'DESC'])} {nulls}"
        return "ORDER BY " + ", ".join(map(ordering, keys))

    def frame(self, unit: str, kind: str = INTEGER) -> str:
        def bound(offset: int) -> str:
            amount = "UNBOUNDED" if abs(offset) > 5 else seconds(abs(offset)) if kind == STAMP else abs(offset)
            return f"{amount} {'PRECEDING' if offset < 0 else 'FOLLOWING'}" if offset else "CURRENT ROW"
        start = self.random.choice([-9, -9, -5, -2, -2, -1, 0, 1])
        end = self.random.choice([offset for offset in (-2, -1, 0, 0, 0, 0, 1, 3, 9) if offset >= start])
        return f"{unit} BETWEEN {bound(start)} AND {bound(end)}"

    def over(self, source: Source, columns: Scope, alone: bool) -> tuple[str, str]:
        """Rows that are equal in all of `columns` may change places, since no others are selected."""
        keys = [source.start, source.end] if source.start and self.chance(0.7) else []
        keys += self.random.sample(list(columns), self.random.randint(0, 1))
        partition = f"PARTITION BY {', '.join(keys)} " * bool(keys)
        total = self.orderings(self.random.sample(list(columns), len(columns)))
        numbers = [name for name in columns if columns[name] != TEXT]
        measure = self.random.choice(numbers) if numbers else ""
        loose = measure and self.orderings([measure])
        if source.time and self.chance(0.6):
            measure, loose = source.time, f"ORDER BY {source.time}"
            total = loose + either(f", {source.arrival}" * (not alone), f", {source.arrival}")
        elif source.arrival and self.chance(0.2):
            total = f"ORDER BY {source.arrival}"
        value, chance = self.random.choice(list(columns)), self.random.random()
        if chance < 0.15:
            call = self.random.choice(["ROW_NUMBER()", "ROW_NUMBER()", "NTILE(3)"])
            return f"{call} OVER ({partition}{total})", INTEGER
        if chance < 0.3:
            name = self.random.choice(["RANK", "DENSE_RANK", "RANK", "PERCENT_RANK", "CUME_DIST"])
            return f"{name}() OVER ({partition}{loose or total})", INTEGER if name in ("RANK", "DENSE_RANK") else RATIO
        if chance < 0.45:
            rest = self.random.choice(["", ", 2", ", 0", f", 1, {column(self.random, columns, columns[value])}"])
            return f"{self.random.choice(['LAG', 'LEAD'])}({value}{rest}) OVER ({partition}{total})", columns[value]
        if chance < 0.55:
            name = self.random.choice(["FIRST_VALUE", "LAST_VALUE"])
            return f"{name}({value}) OVER ({partition}{total} {self.frame('ROWS')})", columns[value]
        window = self.random.choice(["", loose, f"{total} {self.frame('ROWS')}", f"{total} {self.frame('ROWS')}",
                                     loose and f"{loose} {self.frame('RANGE', source.scope[measure])}"])
        return aggregate(self.random, columns, f" OVER ({partition}{window})")

    def analysis(self, source: Source, depth: int) -> Query:
        exact = [name for name in source.scope if source.scope[name] != RATIO]
        if not exact:
            return self.projection(source, depth)
        columns = {name: source.scope[name] for name in self.random.sample(exact, min(len(exact), 3))}
        rows, items = self.rows_of(source, depth), list(columns.items())
        in_order = "(SELECT" not in rows  # A subquery's join may change the order of rows with equal times.
        if self.chance(0.6):
            # With two, equal rows could pair their results differently.
            count = self.random.randint(1, 2) if source.arrival in columns else 1
            items += [self.over(source, columns, count == 1 and in_order) for _ in range(count)]
            return Query(f"SELECT {select_list(items)} {rows}", kinds_of(items))
        keys = [source.start, source.end] * bool(source.start) + self.random.sample(exact, self.random.randint(0, 1))
        order = self.orderings(list(columns))
        if source.time and self.chance(0.4):
            ties = self.random.choice([either(f", {source.arrival}" * (not in_order), f", {source.arrival}"),
                                       f" DESC, {source.arrival}"])
            order = f"ORDER BY {source.time}{ties}"
        name = self.random.choice(["ROW_NUMBER"] * 4 + ["RANK"] * (not source.time))
        place = f"{name}() OVER ({('PARTITION BY ' + ', '.join(keys)) * bool(keys)} {order})"
        limit, shown = self.random.choice(["= 1", "<= 1", "<= 2", "< 4", "= 2"]), len(items) + self.chance(0.5)
        items.append((place, INTEGER))
        text = f"SELECT {names(shown)} FROM (SELECT {select_list(items)} {rows}) AS top WHERE c{len(columns)} {limit}"
        if self.chance(0.3):
            text = either(f"SELECT {select_list(items[:shown])} {rows} QUALIFY {place} {limit}", text)
        return Query(text, kinds_of(items[:shown]))

    def set_operation(self, depth: int) -> Query:
        kinds = [self.random.choice(KINDS) for _ in range(self.random.randint(1, 2))]
        operator, repeats = self.random.choice(["UNION", "UNION", "EXCEPT", "INTERSECT"]), self.chance(0.5)
        sides = [f"SELECT {select_list([(expression(self.random, source.scope, kind, 1), kind) for kind in kinds])} "
                 + self.rows_of(source, depth - 1) for source in (self.source(depth - 1), self.source(depth - 1))]
        text, listed = f" {operator}{' ALL' * repeats} ".join(sides), names(len(kinds))
        if repeats and operator != "UNION":
            numbered = [f"SELECT *, ROW_NUMBER() OVER (PARTITION BY {listed}) FROM ({side})" for side in sides]
            text = either(text, f"SELECT {listed} FROM ({f' {operator} '.join(numbered)})")
        return Query(text, kinds)

    def query(self, depth: int) -> Query:
        chance = self.random.random()
        if chance < 0.12:
            query = self.set_operation(depth)
        else:
            source = self.using_join() if self.chance(0.04) else self.source(depth)
            query = (self.projection(source, depth) if chance < 0.45 else self.analysis(source, depth) if chance < 0.65
                     else self.grouping(source, self.rows_of(source, depth), bool(source.start) and self.chance(0.85)))
        if RATIO in query.kinds or not self.chance(0.12):
            return query
        order = self.orderings([f"c{place}" for place in self.random.sample(range(len(query.kinds)), len(query.kinds))])
        limit = self.random.choice(["", " LIMIT 1", " LIMIT 3", " LIMIT 4 OFFSET 1", " LIMIT 0"])
        return Query(f"{query.text} {order}{limit}", query.kinds, ordered=True)

    def query_in_time(self) -> Query:
        """One whose state follows the watermark, so that it loses late rows, and may be given many."""
        chance, size = self.random.random(), self.random.randint(1, 8)
        if chance < 0.4:
            source = self.window_function(size, "TH")
            return self.grouping(source, self.rows_of(source, -1), by_window=True)
        source = self.stream()
        if chance < 0.55:
            order = f"ORDER BY {source.time}" + either("", f", {source.arrival}")
            window = self.random.choice([f"{order} ROWS {size} PRECEDING",
                                         f"ORDER BY {source.time} RANGE {seconds(size)} PRECEDING"])
            call = aggregate(self.random, source.scope, f" OVER (PARTITION BY {next(iter(source.scope))} {window})")
            items = [*source.items(["arrival"]), call]
            return Query(f"SELECT {select_list(items)} FROM {source.text}", kinds_of(items))
        if chance < 0.7:
            return self.projection(self.asof_join(source), -1)
        right = self.stream()
        match = (f"{self.equality(source.scope, right.scope)} AND {right.time} BETWEEN "
                 f"{source.time} - {seconds(size)} AND {source.time} + {seconds(self.random.randint(-1, 3))}")
        return self.projection(self.joined(source, right, self.random.choice(JOINS[:-1]), match), -1)
