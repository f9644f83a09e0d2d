"""Random graphs that also have progress, operators by time, joins of relations, and inputs that are first or timed."""

from random import Random

from generators.code import Name
from generators.graph import RATE_MAX, Builder, Maker, Queue
from generators.values import BOOL, I64, TEXT


class TimedBuilder(Builder):
    """A row's event time is made of its `n`."""

    def __init__(self, random: Random, rows: int) -> None:
        super().__init__(random, rows)
        self.relations: list[Queue] = []  # Their retractions all match earlier rows.
        self.wants_table = False

    def time_of(self, row: str) -> str:
        return self.pick(f"{row}.n", f"{row}.n", f"{row}.n / 3", f"{row}.n / 4 * 4 -% 9", f"{row}.n *% 2")

    def input_options(self, name: str, row: str) -> str:
        if self.wants_table:
            self.wants_table = False
            return ", first = true"
        if self.chance(0.6):
            self.declarations.append(f"fn time_{name}(row: {row}) -> i64 {{ return {self.time_of('row')}; }}")
            return f", time = time_{name}"
        return self.pick("", ", first = true")

    def add_input(self, bad_rate: float) -> None:
        super().add_input(bad_rate)
        source = self.queues[-1]
        self.read.add(source)
        refusal = 'if row.n % 37 == 36 { reject "not " ++ row.k; }' * (bad_rate > 0 and self.chance(0.5))
        self.add_stamp(source, refusal)

    def add_stamp(self, given: Queue | None = None, opening: str = "") -> None:
        source = given or self.take()
        steps = [self.pick("{}", "{}", "if row.n % 5 < 2 {{ {} }}").format(f"advance out <- {self.time_of('row')};"),
                 self.pick("emit out <- row;", "if row.n % 9 != 4 { emit out <- row; } else { punctuate out; }")]
        self.random.shuffle(steps)
        self.add_definition({f"rows: {source.row.name}": source},
                            {f"out: {source.row.name}": self.add(source.row, source.rate)}, [],
                            f"on rows(row) {{ {opening} {' '.join(steps)} }}")

    def add_watcher(self) -> None:
        """Shows the order in which rows, punctuation and progress arrive."""
        sources = [self.take() for _ in range(self.random.choice([1, 2, 2, 3]))]
        by_time, out, now = self.chance(0.7), self.row_type([I64]), Name(self.fresh("$now"), I64)
        self.graph.append(f"var {now.text}: i64;")
        body = f'on end {{ emit out <- {{n: {self.rows}, k: "end", c0: {now.text}}}; }}\n'
        for i in range(len(sources)):
            lateness = f"if row.n < {now.text} && row.n % 2 == 0 {{ late; }}" * self.chance(0.4)
            shown = f"{{n: {self.trap('row', 'row.n')}, k: row.k, c0: {i}}}"
            body += f"on in{i}(row) {{ {lateness} emit out <- {shown}; }}\n"
            body += f'on punctuation in{i} {{ emit out <- {{n: 0, k: "mark", c0: {i}}}; }}\n' * self.chance(0.5)
            if (i == 0 or not by_time) and self.chance(0.7):
                body += (f"on progress in{i}(now) {{ {now.text} = now; {self.pick('', 'advance out <- now / 2;')}\n"
                         f'emit out <- {{n: now % 100000, k: "now", c0: {i}}}; }}\n')
        name = self.add(out, 2 * sum(source.rate for source in sources))
        self.add_definition({f"in{i}: {source.row.name}": source for i, source in enumerate(sources)},
                            {f"out: {out.name}": name}, [now], body)
        if by_time:
            self.make_last_by_time(";", " by time;")

    def make_last_by_time(self, old: str, new: str) -> None:
        self.graph[-1] = self.graph[-1].replace(old, new, 1)

    def add_timed_merge(self) -> None:
        self.add_merge()
        self.make_last_by_time(" by row", " by time")

    def add_timed_join(self) -> None:
        self.add_join()
        self.make_last_by_time(") {", ") by time {")

    def add_changing(self, given: Queue | None = None) -> None:
        """Keeps some rows, often equal ones, and retracts them from the front or from anywhere."""
        source = given or self.take()
        out = source.row if self.chance(0.5) and not source.row.holds("closure") else self.row_type([])
        kept, size = Name(self.fresh("$kept"), self.list_of(out)), self.random.choice([0, 2, 12, 30])
        self.graph.append(f"var {kept.text}: {kept.type.name};")
        value = "row" if out == source.row else "{n: row.n / 16, k: row.k}"
        place = self.pick("0", f"abs(row.n % 1000) * 7 % {size + 1}")
        body = (f"on rows(row) {{\nlet made = {value};\ninsert out <- made;\nappend({kept.text}, made);\n"
                f"if length({kept.text}) > {size} {{\nretract out <- {kept.text}[{place}];\n"
                f"{kept.text}[{place}] = {kept.text}[0];\ndrop({kept.text}, 1);\n}}\n}}")
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {out.name}": self.add(out, 2, True)},
                            [kept], body)
        self.relations.append(self.queues[-1])

    def join_side(self, side: str) -> tuple[Queue, str]:
        if self.chance(0.5):
            if not self.relations or self.chance(0.4):
                self.add_changing()
            source = self.random.choice(self.relations)
            self.read.add(source)
            return source, self.pick("all", "all eager", "all eager", "count(0)")
        source = self.take()
        until = f"until({self.time_of(side)} +% {self.pick('0', '6', f'{side}.n % 7 * 3 - 4')})"
        # Without progress in step, these keep every row.
        growing = [until, until, until, "all", "all eager"] * (self.rows < 1000)
        return source, self.pick("count(0)", self.policy(Name(side, source.row, False), 0), *growing)

    def lookup_sides(self) -> dict[str, tuple[Queue, str]]:
        """A stream and a new table, which may have had retractions."""
        stream, self.wants_table = self.take(), True
        self.add_input(0)
        if self.chance(0.3):
            self.add_changing(self.queues[-1])
        self.read.add(self.queues[-1])
        return {"left": (stream, "count(0)"), "right": (self.queues[-1], "all")}

    def add_relation_join(self) -> None:
        looks_up = self.chance(0.25)
        sides = self.lookup_sides() if looks_up else {side: self.join_side(side) for side in ("left", "right")}
        rows = [Name(side, source.row, False) for side, (source, _) in sides.items()]
        out, clauses = self.row_type([TEXT, I64]), []
        keys = self.pick("{0}.k", "{0}.k, {0}.n / 8", "{0}.n % 5 == 0 ? zero(text?) : some({0}.k)", "{0}.n / 2")
        if self.rows > 100 and any(window[0] in "au" and not source.retracts for source, window in sides.values()):
            keys += ", {0}.n / 8"
        for side, (_, window) in sides.items():
            clauses += [f"{side} window {window};", f"{side} key {keys.format(side)};"]
            clauses += [f'{side} {word} {{n: {self.trap(side, side + ".n")}, k: {side}.k, c0: "{side} {word}", c1: 0}};'
                        for word in ("matched", "unmatched") if self.chance(0.5) and not (looks_up and side == "right")]
        if len(clauses) == 4 or self.chance(0.6):
            clauses.append("yield {n: left.n, k: left.k, c0: right.k, c1: right.n};")
        if self.chance(0.4):
            clauses.append(f"where {self.pick('(left.n +% right.n) % 3 != 0', self.expression(BOOL, rows))};")
        retracts = any(source.retracts or "eager" in window for source, window in sides.values())
        name = self.add(out, RATE_MAX + self.random.randrange(2) * 1000 + (self.rows > 100), retracts)
        self.graph.append(f"({name}) <- join({', '.join(source.name for source, _ in sides.values())})"
                          f"{'' if looks_up else self.pick('', ' by time')} {{\n" + "\n".join(clauses) + "\n};")

    def makers(self) -> list[Maker]:
        own: list[Maker] = [self.add_stamp, self.add_timed_merge, self.add_timed_join]
        own += [self.add_watcher] * 2 + [self.add_relation_join] * 3
        return super().makers() + own * 4
