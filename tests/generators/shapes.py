"""Small programs in the shapes that the rewrites look for, and in shapes that differ only in what makes one unsafe."""

import re
from collections.abc import Callable
from random import Random

from generators.code import Name
from generators.event_time import TimedBuilder
from generators.graph import Maker, Queue
from generators.values import F64, I64, TEXT, Type

Step = Callable[[Queue], Queue]


class ShapeBuilder(TimedBuilder):
    shown = 0.08

    def __init__(self, random: Random, rows: int) -> None:
        super().__init__(random, rows)
        self.risk = 0
        self.timed = self.chance(0.25)
        self.tests: dict[Name, list[str]] = {}
        self.plain = self.row_type([I64, I64, F64, TEXT, self.optional(I64)])

    def add_input(self, bad_rate: float) -> None:
        name = self.add(self.plain, 1)
        count = self.rows if len(self.queues) == 1 else self.random.choice([5, self.rows // 2, self.rows + 7])
        keys = self.random.choice([2, 5, 40])
        lines = []
        for n in range(count):
            cells = [str(n), f"k{self.random.randrange(keys)}", *[str(self.random.randint(-2, 6)) for _ in "ab"],
                     self.pick("0.0", "-0.0", "0.1", "2.5", "1e16", "nan", "-7.25"), self.pick("a", "ab", "12", "b a"),
                     self.pick("", "0", "3")]
            if n and self.chance(bad_rate):
                cells[self.random.randrange(len(cells))] = "x"
            lines.append(",".join(cells) + "\n")
        self.files[f"{name}.csv"] = "".join(lines)
        options = self.input_options(name, self.plain.name) if self.timed or self.wants_table else ""
        self.graph.append(f'input {name}: {self.plain.name} with (path = "{name}.csv"{options});')
        if self.timed:
            self.read.add(self.queues[-1])
            self.add_stamp(self.queues[-1])

    def field(self, row: Name, type: Type) -> str:
        """One of the row's own, or else a value of that type."""
        fields = [f"{row.text}.{name}" for name, part in zip(row.type.fields, row.type.parts) if part == type]
        return self.random.choice(fields) if fields else self.expression(type, [row], 0)

    def test(self, row: Name) -> str:
        """Often one that was used before."""
        known = self.tests.setdefault(row, [])
        known.append(self.random.choice(known) if known and self.chance(0.4) else self.new_test(row))
        return known[-1]

    def new_test(self, row: Name) -> str:
        """Most cannot fail, some only thanks to a test before them, and a few can."""
        number, text = self.field(row, I64), self.field(row, TEXT)
        maybe = self.field(row, self.optional(I64))
        failing = [self.trap(row.text, f"{number} < 5"), f"12 / ({row.text}.n - {self.fatal}) < 13",
                   f"12 / {number} != 3"] if self.fatal is not None else []
        return self.pick(f"{number} > {self.random.randint(-1, 2)}", f"{number} % 3 != 1", f'{text} != "k1"',
                         f"{number} != {self.field(row, I64)}", f'regex_test({text}, "[ak][b0-3]?")',
                         f"({self.field(row, F64)} >= 0.0 || {number} == 1)", f"{number} != 0 && 12 / {number} > 1",
                         f"present({maybe}) && unwrap({maybe}) < 9", f"length(upper({text})) < 3", "true",
                         f'(lower({text}) == "k0" || lower({text}) > "k1")', *failing)

    def condition(self, row: Name) -> str:
        return " && ".join(self.test(row) for _ in range(self.random.choice([1, 1, 2, 3])))

    def mapped(self, row: Name, out: Type) -> str:
        """Most fields are copies, and some of those of another field."""
        def value(name: str, type: Type) -> str:
            if self.chance(0.65) and (name, type) in zip(row.type.fields, row.type.parts):
                return f"{row.text}.{name}"
            own = self.field(row, type)
            costly = {I64: [f"{own} *% 3", f"length({own} as text)"], TEXT: [f"upper({own})", f'{own} ++ "b"'],
                      F64: [f"sin({own})", f"-({own})"]}.get(type, [])
            return self.trap(row.text, self.pick(own, *costly))

        values = [f"{name}: {value(name, type)}" for name, type in zip(out.fields[2:], out.parts[2:])]
        return "{" + ", ".join([f"n: {row.text}.n", f"k: {value('k', TEXT)}", *values]) + "}"

    def add_step(self, source: Queue, out: Type, body: str, variables: list[Name] | None = None, more: str = "",
                 annotations: str = "") -> Queue:
        name = self.add(out, source.rate, source.retracts)
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {out.name}": name}, variables or [],
                            f"on rows(row) {{\n{body}\n}}\n{more}")
        self.graph[-1] = annotations + self.graph[-1]
        self.read.add(source)
        return self.queues[-1]

    def marks(self) -> str:
        return self.pick("", "on punctuation rows { punctuate out; }", "on punctuation rows { punctuate out; }")

    def aside(self) -> str:
        """Now and then, something that a step does besides giving rows."""
        deed = self.pick("punctuate out;", "punctuate out;", "warn row.k;", "advance out <- row.n;",
                         "if row.n > 40 { halt; }")
        return f"if row.n % 7 == 3 {{ {deed} }}\n" * self.chance(0.12)

    def add_filter(self, given: Queue | None = None) -> Queue:
        source = given or self.take(True)
        row = Name("row", source.row, False)
        value = self.pick("row", "row", self.mapped(row, source.row))
        body = self.pick(*[f"if {self.condition(row)} {{ emit out <- {value}; }}"] * 3,
                         f"if !({self.condition(row)}) {{ return; }}\nemit out <- {value};",
                         f"let wanted = {self.test(row)};\nif wanted && {self.test(row)} {{ emit out <- {value}; }}",
                         f"if {self.test(row)} {{ if {self.condition(row)} {{ emit out <- {value}; }} }}")
        return self.add_step(source, source.row, self.aside() + body, more=self.marks())

    def add_map(self, given: Queue | None = None, annotations: str = "") -> Queue:
        source = given or self.take(True)
        row = Name("row", source.row, False)
        out = source.row if self.chance(0.6) else self.row_type([I64, TEXT][:self.random.randrange(3)])
        made = self.mapped(row, out)
        body = self.pick(*[f"emit out <- {made};"] * 4, f"let made = {made};\nemit out <- made;",
                         f"row.k = lower(row.k ++ \"X\");\nemit out <- {made};",
                         f"emit out <- {made};\nif row.n % 4 == 0 {{ emit out <- {self.mapped(row, out)}; }}")
        ending = f"on end {{ emit out <- zero({out.name}); }}" * (self.chance(0.1) and not annotations)
        return self.add_step(source, out, self.aside() + body, more=self.marks() + ending, annotations=annotations)

    def add_chain(self) -> None:
        queue = self.take(True)
        steps: list[Step] = [self.add_map, self.add_map, self.add_filter, self.add_idle]
        for _ in range(self.random.randint(1, 2)):
            queue = self.random.choice(steps)(queue)
        self.add_filter(queue)

    def add_branches(self) -> None:
        source = self.take(True)
        for _ in range(self.random.randint(2, 3)):
            self.add_filter(source)

    def add_idle(self, given: Queue | None = None) -> Queue:
        source = given or self.take(True)
        again = "{" + ", ".join(f"{name}: row.{name}" for name in source.row.fields) + "}"
        return self.add_step(source, source.row, self.aside() + f"emit out <- {self.pick('row', again)};",
                             more=self.marks())

    def add_dead(self) -> None:
        makers: list[Maker] = [self.add_map, self.add_filter, self.add_counter, self.add_aggregate]
        self.random.choice(makers)()
        self.read.add(self.queues.pop())

    def add_counter(self, given: Queue | None = None) -> Queue:
        source, count = given or self.take(), Name(self.fresh("$count"), I64)
        self.graph.append(f"var {count.text}: i64 = {self.pick('0', '0', '1')};")
        return self.add_step(source, source.row, f"{count.text} = {count.text} + 1;\n"
                             f"if {count.text} % 3 != 0 {{ emit out <- row; }}", [count], self.marks())

    def add_copy(self) -> None:
        """Some operators twice, side by side or one after the other, and perhaps with one number changed."""
        source, declared, lines, queues = self.take(), len(self.declarations), len(self.graph), len(self.queues)
        makers: list[Step] = [self.add_map, self.add_filter, self.add_counter]
        last = self.random.choice(makers)(source)
        if self.chance(0.5):
            followers: list[Callable[[Queue], object]] = [*makers, self.add_aggregate, self.add_sort]
            self.random.choice(followers)(last)
            self.read.add(last)
        made = self.queues[queues:]
        names = {queue.name: self.add(queue.row, queue.rate, queue.retracts) for queue in made}
        self.read.update(self.queues[-len(made):-1])
        if made[-1].row == source.row and self.chance(0.4):
            names[source.name] = made[-1].name
            self.read.add(made[-1])
        graph = "\n".join(self.graph[lines:])
        names |= {name: self.fresh("$copy") for name in re.findall(r"var (\$\w+)", graph)}
        definitions = "\n".join(text for text in self.declarations[declared:] if text.startswith("operator"))
        names |= {name: self.fresh("Copy") for name in re.findall(r"operator (\w+)", definitions)}
        text = re.sub(r"\$?\w+", lambda word: names.get(word[0], word[0]), f"{definitions}\n{graph}")
        changed = re.sub(r"% 3|i64 = 0", lambda old: old[0][:-1] + "2", text, count=1)
        self.graph.append(changed if self.chance(0.3) else text)

    def add_siblings(self) -> None:
        """Aggregates of one queue, mostly with the same window and keys."""
        source = self.take()
        if self.timed and self.chance(0.7):
            windows = ["hop(row.n, 4, 4)", "hop(row.n, 2, 6)", "hop(row.n, 3, 30)", "session(row.n, 2)"]
        else:
            windows = ["count(4)", "count(6) slide count(1)", "count(12) slide count(4)", "count(12) slide count(1)",
                       "delta(row.n, 9) slide count(2)", "punctuation", "all"]
        window, keys = self.pick(*windows), self.random.sample(["row.k", "row.n % 3"], self.random.randrange(3))
        window += " per_key" * (bool(keys) and window.startswith(("count", "delta")) and self.chance(0.6))
        for _ in range(self.random.randint(2, 3)):
            odd = self.chance(0.15)
            self.write_aggregate(source, self.pick(*windows) if odd else window, keys, source.rate * 2, 2)
            if self.chance(0.3):
                self.add_filter(self.queues[-1])

    def add_filtered_join(self) -> None:
        sides = [Name(side, self.plain, False) for side in ("left", "right")]
        sources = [self.random.choice([queue for queue in self.queues if queue.row == self.plain and not queue.retracts
                                       and queue.rate <= 2]) for _ in sides]
        sizes = ["count(3)", "count(20)", "delta({}.n, 4)", "count(0)", *["all"] * (self.rows < 100)]
        windows = [self.pick(*sizes).format(side.text) for side in sides]
        if self.chance(0.4):
            self.wants_table = True
            self.add_input(0)
            sources[1], windows = self.queues[-1], ["count(0)", "all"]
        self.read.update(sources)
        clauses = [f"{side.text} window {window};" for side, window in zip(sides, windows)]
        key = self.pick("n", "n", "n / 2") if "all" in windows else self.pick("k", "c0", "c2", "c4", "c0 % 2")
        tests = [self.test(self.random.choice(sides)) for _ in range(self.random.randrange(3))]
        if self.chance(0.5) or self.rows > 1000:
            clauses += [f"{side.text} key {side.text}.{key};" for side in sides]
        else:
            tests.insert(self.random.randint(0, len(tests)), f"left.{key} == right.{key}")
        clauses += [f"where {' && '.join(tests)};"] * bool(tests)
        fields = ", ".join(f"{name}: {self.pick('left', 'right')}.{name}" for name in self.plain.fields)
        clauses.append(f"yield {{{fields}}};")
        clauses += [f"{side.text} unmatched {side.text};" for side in sides if self.chance(0.15)]
        self.graph.append(f"({self.add(self.plain, 4)}) <- join({sources[0].name}, {sources[1].name}) {{\n"
                          + "\n".join(clauses) + "\n};")
        if self.chance(0.7):
            self.add_filter(self.queues[-1])

    def add_tables(self) -> None:
        """State in two maps, which one field divides, or very nearly."""
        source, pair = self.take(), self.record({"a": TEXT, "b": TEXT})
        single, double = (Name(self.fresh("$table"), self.map_of(key, I64)) for key in (TEXT, pair))
        self.graph += [f"var {table.text}: {table.type.name};" for table in (single, double)]
        other = '(row.n % 3 == 0 ? "k0" : "k1")'
        flaw = self.pick("", "", "", "", "name", "row.k", "place", "whole", "mark")
        second = f"{{a: {other}, b: row.k}}" if flaw == "place" else '{a: row.k, b: "k1"}'
        steps = ["let name = row.k;", "let sum = 0;"]
        steps += [f'if row.n % 5 == 0 {{ {flaw} = "k0"; }}'] * (flaw in ("name", "row.k"))
        for table, key in ((single, "name"), (double, f"{{a: name, b: {other}}}"), (double, second)):
            entry = f"{table.text}[{key}]"
            steps.append(f"{entry} = (contains({table.text}, {key}) ? {entry} : 0) + 1; sum = sum + {entry};")
        size = f" + length({single.text})" * (flaw == "whole")
        steps.append(f"emit out <- {{n: {self.trap('row', 'row.n')}, k: row.k, c0: sum{size}}};")
        more = f'on punctuation rows {{ remove({single.text}, "k1"); }}' if flaw == "mark" else self.marks()
        annotations = "" if flaw else self.pick("", "@Keys(k) ", "@Parallel() ", "@Keys(k) @Parallel() ")
        self.add_step(source, self.row_type([I64]), "\n".join(steps), [single, double], more, annotations)

    def add_totals(self) -> None:
        source = self.take(True)
        row = Name("row", source.row, False)
        table, total = Name(self.fresh("$table"), self.map_of(TEXT, I64)), Name(self.fresh("$total"), I64)
        self.graph += [f"var {table.text}: {table.type.name};", f"var {total.text}: i64 = 2;"]
        form = self.pick("{0} +% {1}", "{1} +% {0}", "min({0}, {1})", "max({1}, {0})")
        entry, known, value = f"{table.text}[row.k]", f"contains({table.text}, row.k)", self.field(row, I64)
        update = f"{entry} = {form.format(entry, value)};"
        body = self.pick(f"if !{known} {{ {entry} = 3; }} {update}",
                         f"if {known} {{ {update} }} else {{ {entry} = {value}; }}",
                         f"{entry} = {form.format(f'({known} ? {entry} : 1)', value)};")
        body += f"\nif {self.test(row)} {{ {total.text} = {form.format(total.text, 'row.n')}; }}"
        more = (f"on end {{ for name in keys({table.text}) {{ "
                f"emit out <- {{n: {total.text} % 1000, k: name, c0: {table.text}[name]}}; }} }}")
        advances = any("advance" in text for text in [*self.declarations, *self.graph])
        annotations = self.pick("@Commutative() ", "@Commutative() @Parallel() ") * (not advances)
        self.add_step(source, self.row_type([I64]), body, [table, total], more, annotations)

    def add_fused(self) -> None:
        label = f"@Fuse({self.fresh('loop')}) "
        self.add_map(self.add_map(annotations=label), self.pick(label, f"@Fuse({self.fresh('loop')}) ", "@Frozen() "))

    def add_sharers(self) -> None:
        source, shared = self.take(), Name(self.fresh("$shared"), I64)
        self.graph.append(f"var {shared.text}: i64;")
        self.add_step(source, source.row, f"{shared.text} = {shared.text} +% row.n; emit out <- row;", [shared])
        self.add_step(source, source.row, f"if {shared.text} % 2 == 0 {{ emit out <- row; }}", [shared])

    def add_narrow_output(self) -> None:
        """Leaves most columns unused."""
        source = self.take(True)
        self.add_step(source, self.row_type([]), "emit out <- {n: row.n, k: row.k};")

    def makers(self) -> list[Maker]:
        makers: list[Maker] = []
        makers += [self.add_chain, self.add_copy, self.add_filtered_join, self.add_siblings] * 4
        makers += [self.add_branches, self.add_tables, self.add_dead, self.add_narrow_output] * 2
        makers += [self.add_totals, self.add_fused, self.add_sharers, self.add_merge, self.add_sort, self.add_marker]
        makers += [lambda: self.add_cycle([self.add_sort, self.add_filter, self.add_counter])]
        makers += [self.add_relation_join, self.add_watcher, self.add_timed_merge] * self.timed
        return makers
