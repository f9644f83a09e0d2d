"""Random graphs of operators. Every row has an `n` that mostly rises and a `k` that repeats, for windows to use."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from generators.code import Coder, Name, Scope
from generators.folds import Folder
from generators.values import BOOL, F64, I64, SCALARS, TEXT, Type, csv_text

# No operator reads a queue that is thought to carry more rows than this for each row of input.
RATE_MAX = 6

Maker = Callable[[], object]


@dataclass(frozen=True)
class Queue:
    name: str
    row: Type
    rate: float = 1
    retracts: bool = False


class Builder(Coder):
    """Writes one program, whose inputs have about `rows` rows."""

    shown = 0.6  # The share of the queues between operators that are outputs too.

    def __init__(self, random: Random, rows: int) -> None:
        failing = random.random() < 0.35
        super().__init__(random, 0.02 * (failing and random.random() < 0.3))
        self.rows = rows
        # Many operators fail on this `n` or near it, so that the order of failures shows.
        self.fatal = random.randrange(rows + 1) if failing else None
        self.graph: list[str] = []
        self.queues: list[Queue] = []
        self.read: set[Queue] = set()
        self.variables: list[Name] = []
        self.files: dict[str, str] = {}

    def trap(self, row: str, value: str) -> str:
        """The value, unless the row is a fatal one."""
        if self.fatal is None or self.chance(0.7):
            return value
        return f"(let {self.fresh('trap')} = 1 / ({row}.n -% {self.fatal + self.random.choice([0, 0, 1])}) in {value})"

    def add(self, row: Type, rate: float, retracts: bool = False) -> str:
        self.queues.append(Queue(self.fresh("rows"), row, rate, retracts))
        return self.queues[-1].name

    def take(self, retractions: bool = False) -> Queue:
        fit = [queue for queue in self.queues if queue.rate <= RATE_MAX and (retractions or not queue.retracts)]
        queue = self.random.choice(fit[-2:] if self.chance(0.5) else fit)
        self.read.add(queue)
        return queue

    def row_type(self, types: list[Type]) -> Type:
        return self.record({"n": I64, "k": TEXT, **{f"c{i}": type for i, type in enumerate(types)}})

    def row_for(self, scope: Scope) -> Type:
        """A type of row, made mostly of what the scope has, but of no whole rows."""
        types = [self.held_type(scope, "closure") for _ in range(self.random.randint(1, 4))]
        return self.row_type([self.any_type("closure") if "n" in type.fields else type for type in types])

    def row_value(self, type: Type, scope: Scope, like: str | None) -> str:
        if Name(like or "", type) in scope and self.chance(0.4):
            return like or ""
        values = [self.trap(like, f"{like}.n"), f"{like}.k"] if like else [str(self.rows), '"k0"']
        values += [self.expression(part, scope, self.random.choice([0, 0, 1, 2])) for part in type.parts[2:]]
        return "{" + ", ".join(f"{name}: {value}" for name, value in zip(type.fields, values)) + "}"

    def add_input(self, bad_rate: float) -> None:
        readable = [type for type in self.palette if not type.parts]
        types = [*self.random.sample(readable, 3), self.random.choice(SCALARS)]
        types += [self.optional(self.random.choice(readable)), self.list_of(I64)][:self.random.randrange(3)]
        row = self.row_type(types)
        name = self.add(row, 1)
        count = self.rows if len(self.queues) == 1 else self.random.choice([0, self.rows // 2, self.rows + 7])
        self.files[f"{name}.csv"] = csv_text(self.random, row, count, bad_rate)
        self.graph.append(f'input {name}: {row.name} with (path = "{name}.csv"{self.input_options(name, row.name)});')

    def input_options(self, name: str, row: str) -> str:
        return ""

    def add_output(self, queue: Queue) -> None:
        path = self.pick("-", *[f"out_{queue.name}.{format}" for format in ("csv", "csv", "csv", "tsv", "jsonl")])
        self.graph.append(f'output {queue.name} with (path = "{path}"{", changes = true" * queue.retracts});')

    def add_variable(self, type: Type) -> Name:
        variable = Name(self.fresh("$state"), type)
        initial = self.pick("", f" = {self.expression(type, [], 1)}")
        self.graph.append(f"var {variable.text}: {type.name}{initial};")
        return variable

    def add_definition(self, inputs: dict[str, Queue], outputs: dict[str, str], variables: Scope, body: str) -> None:
        """The keys are the ports' declarations."""
        name, used = self.fresh("Operator"), [variable.text for variable in variables]
        formal = [f"{variable.text}: {variable.type.name}" for variable in variables]
        self.declarations.append(
            f"operator {name}({', '.join([*inputs, *formal])}) -> ({', '.join([*outputs, *used])}) {{\n{body}\n}}")
        queues = [queue.name for queue in inputs.values()]
        self.graph.append(f"({', '.join([*outputs.values(), *used])}) <- {name}({', '.join([*queues, *used])});")

    def handler(self, head: str, scope: Scope, out: Type, like: str | None, verbs: tuple[str, ...] = ("emit",)) -> str:
        def emission(inner: Scope) -> str:
            return f"{self.pick(*verbs)} out <- {self.row_value(out, inner, like)};"

        def effect(inner: Scope) -> str:
            return emission(inner) if self.chance(0.5) else f"if {self.expression(BOOL, inner, 1)} {{ punctuate out; }}"

        scope = list(scope)
        before = self.block(scope, self.random.randint(0, 4 if like else 1), self.random.randint(0, 1), effect)
        last = emission(scope) if self.chance(0.75) else f"if {self.expression(BOOL, scope, 1)} {{ {emission(scope)} }}"
        after = self.block(scope, self.random.randint(0, 1), 0)
        mark = self.pick("", f"if {like}.n % 7 == 0 {{ punctuate out; }}") if like else ""
        return f"on {head} {{\n{before}\n{last}\n{after}\n{mark}\n}}\n"

    def on_punctuation(self, port: str, scope: Scope, out: Type) -> str:
        if self.chance(0.4):
            return self.handler(f"punctuation {port}", scope, out, None)
        return self.pick("", *[f"on punctuation {port} {{ punctuate out; }}\n"] * 2)

    def add_stateless(self) -> None:
        source, retracts = self.take(True), self.chance(0.1)
        scope = [Name("row", source.row), *[Name("weight", I64, False)] * source.retracts]
        out = source.row if self.chance(0.3) else self.row_for(scope)
        body = self.handler("rows(row)", scope, out, "row", ("emit", "insert", "retract") if retracts else ("emit",))
        name = self.add(out, source.rate * 1.5, retracts or source.retracts)
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {out.name}": name}, [],
                            body + self.on_punctuation("rows", [], out))

    def add_stateful(self, *given: Queue) -> None:
        sources = list(given) or [self.take() for _ in range(self.random.choice([1, 1, 2]))]
        variables = [self.add_variable(self.random.choice(self.palette[-7:])) for _ in range(2)]
        variables += self.variables[-1:] * self.chance(0.2)
        self.variables.append(variables[0])
        out = self.row_for(variables * 4 + [Name("row", sources[0].row)])
        body = "".join(self.handler(f"in{i}(row)", [*variables, Name("row", source.row)], out, "row") +
                       self.on_punctuation(f"in{i}", variables, out) for i, source in enumerate(sources))
        body += "".join(self.handler(event, variables, out, None) for event in ("start", "end") if self.chance(0.4))
        self.add_definition({f"in{i}: {source.row.name}": source for i, source in enumerate(sources)},
                            {f"out: {out.name}": self.add(out, sum(source.rate for source in sources) * 1.5)},
                            variables, body)

    def add_aliasing(self) -> None:
        """Copies one type of container between variables and locals, changes the copies, and shows them all."""
        source, inner = self.take(), self.list_of(self.pick_scalar())
        middle = self.random.choice([self.map_of(BOOL, inner), self.list_of(inner), self.record({"x": inner})])
        outer = self.random.choice([self.map_of(BOOL, middle), self.list_of(middle), middle])
        variables = [self.add_variable(outer), self.add_variable(self.random.choice([outer, middle, inner]))]
        scope, steps = [Name("row", source.row, False), *variables], []
        for _ in range(14):
            if self.chance(0.3):
                local = Name(self.fresh("copy"), self.random.choice([outer, middle, inner]))
                steps.append(f"let {local.text} = {self.expression(local.type, scope, self.random.randrange(2))};")
                scope.append(local)
            else:
                steps.append(self.change(self.random.choice(scope[1:]), scope, self.random.randrange(2)))
        out = self.row_type([name.type for name in scope[1:]])
        shown = ", ".join(f"{field}: {name.text}" for field, name in zip(out.fields[2:], scope[1:]))
        steps += [f"emit out <- {{n: row.n, k: row.k, {shown}}};", self.change(variables[0], scope, 0)]
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {out.name}": self.add(out, source.rate)},
                            variables, "on rows(row) {\n" + "\n".join(steps) + "\n}")

    def pick_scalar(self) -> Type:
        return self.random.choice([type for type in self.palette if not type.parts])

    def add_keyed(self) -> None:
        source, value = self.take(), self.random.choice(self.palette[-7:])
        row = Name("row", source.row, False)
        key = self.random.choice([Name("row.k", TEXT), self.random.choice(self.readable([row])[1:])])
        table = self.add_variable(self.map_of(key.type, value))
        scope = [row, Name(f"{table.text}[{key.text}]", value)]
        out = self.row_for(scope)
        opening = f"if !contains({table.text}, {key.text}) {{ {scope[1].text} = {self.expression(value, [row])}; }}"
        body = (f"on rows(row) {{\n{opening}\n{self.change(scope[1], scope, 1)}\n{self.block(scope, 2, 1)}\n"
                f"emit out <- {self.row_value(out, scope, 'row')};\n"
                f"if row.n % 11 == 0 {{ remove({table.text}, {key.text}); punctuate out; }}\n}}\n")
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {out.name}": self.add(out, source.rate)},
                            [table], body + self.on_punctuation("rows", [], out))

    def add_rated(self) -> None:
        source, peek = self.take(), self.random.randint(1, 4)
        pop = self.random.randint(1, peek)
        scope = [Name("row", source.row), Name("ahead", source.row), Name("firing", I64, False)]
        out = self.row_for(scope)
        body = (f"on work {{\nlet ahead = peek(rows, {peek - 1});\nlet row = pop(rows);\n{'pop(rows);' * (pop - 1)}\n"
                f"{self.block(scope, 2, 0)}\nemit out <- {self.row_value(out, scope, 'row')};\n}}")
        inputs = {f"rows: {source.row.name} peek {peek} pop {pop}": source}
        # A message's `n` is its firing, which for these rows is seldom past.
        if pop > 2 and source.name + ".csv" in self.files and self.rows < 1000:
            inputs = {f"notes: {source.row.name} timed": source, **inputs}
            body += "\n" + self.handler("notes(row)", [scope[0], scope[2]], out, "row")
        self.add_definition(inputs, {f"out: {out.name} push 1": self.add(out, source.rate)}, [], body)

    def policy(self, row: Name, least: int = 1) -> str:
        match self.random.randrange(8):
            case 0 | 1:
                return f"delta({self.trap(row.text, row.text + '.n')}, {self.pick('0', '1', '4', '12')})"
            case 2:
                measure = f"{row.text}.n as f64 " + self.pick("/ 2.0", f"+ {self.expression(F64, [row])}")
                return f"delta({measure}, {self.pick('0.0', '2.5')})" if self.rows < 1000 else "count(20)"
        return f"count({self.random.choice([least, 1, 2, 3, 5, 8, 9, 17])})"

    def keys(self, row: Name) -> list[str]:
        other = self.expression(self.held_type([row], "closure"), [row], 1)
        return self.random.choice([["row.k"], ["row.k"], [other], ["row.k", other]])

    def write_aggregate(self, source: Queue, window: str, keys: list[str], rate: float, most: int = 6) -> None:
        probes, empties = window.startswith("probe"), "eager" in window and "slide" not in window and not keys
        folder = Folder(self, Name("row", source.row, False), keys, lambda value: self.trap("row", value),
                        self.fatal is not None)
        folds = [("count()", I64), *[folder.fold(probes or empties) for _ in range(self.random.randint(0, most))]]
        folds += [("window_start()", I64), ("window_end()", I64)] * window.startswith(("hop", "session", "span"))
        names = [self.fresh("fold") for _ in folds]
        out = self.row_type([type for _, type in folds])
        lets = "".join(f"let {name} = {fold};\n" for name, (fold, _) in zip(names, folds))
        n, k = ("row.n", "row.k") if probes else (names[0], '"k0"') if empties else ("newest", "oldest")
        lets += "let newest = last(row.n);\nlet oldest = first(row.k);\n" * (n == "newest")
        fields = ", ".join(f"{field}: {name}" for field, name in zip(out.fields, [n, k, *names]))
        # What a long window collects is not passed on to code, which could loop over it.
        rate *= RATE_MAX + 1 if out.holds("list") and "count" not in window[:5] else 1
        self.graph.append(f"({self.add(out, rate, window.startswith('changes'))}) <- aggregate({source.name}) {{\n"
                          f"window {window};\n" +
                          (f"key {', '.join(self.trap('row', key) for key in keys)};\n" if keys else "") + lets +
                          f"yield let made = {{{fields}}} in {self.trap('made', 'made')};\n}};")

    def add_aggregate(self, *given: Queue) -> None:
        source = given[0] if given else self.take()
        row = Name("row", source.row, False)
        keys = self.keys(row) * self.chance(0.75)
        window = self.pick("punctuation", self.policy(row), self.policy(row), self.pick("all", "all eager"),
                           *[f"{self.policy(row)} slide {self.pick('count(1)', self.policy(row))}"] * 3)
        per_key = bool(keys) and self.chance(0.5) and not window.startswith("all")
        rate = source.rate * (4 if keys and not per_key and "slide" in window else 1)
        window += " per_key" * per_key + " eager" * ("slide" in window and self.chance(0.25))
        self.write_aggregate(source, window, keys, rate)

    def add_relation(self) -> None:
        """An aggregate of a relation, after an operator that inserts rows, may retract them later, and advances."""
        source, retracts = self.take(), self.chance(0.8)
        # The reference engine goes through a whole group for each row that it yields.
        period = self.random.choice([1, 2, 7]) * (1 if self.rows < 1000 and retracts else 1 + self.rows // 60)
        held, count = Name(self.fresh("$held"), self.list_of(source.row)), Name(self.fresh("$count"), I64)
        self.graph += [f"var {held.text}: {held.type.name};", f"var {count.text}: i64;"]
        asks = f"row.n % {period + 1} == 1"
        window = self.pick("all", "changes", "changes", f"probe({self.trap('row', asks)})")
        size = self.random.choice([1, 4, 40, 200])
        retraction = (f"if !({asks}) {{ append({held.text}, row); }}\n"
                      f"while length({held.text}) > {size} - {count.text} / 20 % 2 * {count.text} % {size + 1} {{\n"
                      f"let place = {count.text} * 7919 % length({held.text});\nretract out <- {held.text}[place];\n"
                      f"{held.text}[place] = {held.text}[0];\ndrop({held.text}, 1);\n}}\n")
        body = (f"on rows(row) {{\n{count.text} = {count.text} + 1;\nadvance out <- {count.text} / {period};\n"
                f"insert out <- row;\n{retraction * retracts}}}")
        name = self.add(source.row, source.rate * 2, retracts)
        self.add_definition({f"rows: {source.row.name}": source}, {f"out: {source.row.name}": name}, [held, count],
                            body)
        changing = self.queues[-1]
        self.read.add(changing)
        window += " eager" * (not window.startswith("probe") and self.chance(0.4)) + " fifo" * self.chance(0.4)
        keys = self.keys(Name("row", source.row, False)) * self.chance(0.7)
        self.write_aggregate(changing, window, keys, changing.rate)

    def add_watermark(self, source: Queue, time: str) -> Queue:
        """Sends progress some way behind the rows' times, before or after each, and perhaps only now and then."""
        steps = ["emit out <- row;", f"if row.n % {self.pick('1', '1', '3', '50')} == 0 "
                                     f"{{ advance out <- {time} -% {self.pick('0', '0', '3', '20')}; }}"]
        self.random.shuffle(steps)
        self.add_definition({f"rows: {source.row.name}": source},
                            {f"out: {source.row.name}": self.add(source.row, source.rate)}, [],
                            f"on rows(row) {{ {' '.join(steps)} }}")
        self.read.add(self.queues[-1])
        return self.queues[-1]

    def add_event_aggregate(self) -> None:
        """Times may be negative, out of order, and now and then far ahead."""
        source = self.take()
        row = Name("row", source.row, False)
        time = (f"(row.n -% 40 +% row.n *% 7919 % {self.pick('1', '4', '30')}"
                f"{self.pick('', '', ' +% row.n / 70 *% 100000000')})")
        if self.chance(0.85):
            source = self.add_watermark(source, time)
        time, step = self.trap("row", time), self.random.choice([1, 2, 5, 16])
        size = self.random.choice([step, step, 3 * step, self.random.randint(1, 6 * step)])
        window = self.pick(*[f"hop({time}, {step}, {size})"] * 3, *[f"session({time}, {step})"] * 2,
                           f"span({time} / {step} *% {step}, {time} / {size} *% {size} +% {size})")
        keys = self.keys(row) * self.chance(0.8)
        self.write_aggregate(source, window, keys, source.rate * max(1, size / step))

    def add_sort(self, *given: Queue) -> None:
        source = given[0] if given else self.take()
        row = Name("row", source.row, False)
        window = self.pick("punctuation", self.policy(row), f"count({self.pick('1', '4', '9')}) slide count(1)")
        order = [self.trap("row", self.expression(self.held_type([row], "map", "closure"), [row], 1)) +
                 self.pick("", " descending") for _ in range(self.random.randint(1, 2))]
        keys = self.pick("", f" per_key;\nkey {', '.join(self.keys(row))}")
        self.graph.append(f"({self.add(source.row, source.rate)}) <- sort({source.name}) {{\n"
                          f"window {window}{keys};\norder {', '.join(order)};\n}};")

    def add_join(self, *given: Queue) -> None:
        sources = [self.take(), given[0] if given else self.take()]
        rows = [Name(side, source.row, False) for side, source in zip(("left", "right"), sources)]
        out, key_type, keying = self.row_for(rows), self.any_type("closure"), self.random.randrange(4)
        clauses = []
        for row in rows:
            per_key = " per_key" * (keying == 1 or (keying == 2 and self.chance(0.5)))
            clauses.append(f"{row.text} window {self.policy(row, 0)}{per_key};")
            key = f"{row.text}.k" if keying < 3 else self.expression(key_type, [row], 1)
            clauses += [f"{row.text} key {self.trap(row.text, key)};"] * (keying > 0)
        clauses += [f"where {self.expression(BOOL, rows)};"] * self.chance(0.5)
        clauses.append(f"yield {self.row_value(out, rows, 'left')};")
        clauses += [f"{row.text} unmatched {self.row_value(out, [row], row.text)};" for row in rows if self.chance(0.5)]
        name = self.add(out, 3 * (sources[0].rate + sources[1].rate))
        self.graph.append(f"({name}) <- join({sources[0].name}, {sources[1].name}) {{\n" + "\n".join(clauses) + "\n};")

    def add_merge(self) -> None:
        first = self.take(True)
        alike = [queue for queue in self.queues if queue.row == first.row and queue.rate <= RATE_MAX]
        sources = [first, *self.random.choices(alike, k=self.random.randint(1, 2))]
        name = self.add(first.row, sum(queue.rate for queue in sources), any(queue.retracts for queue in sources))
        self.graph.append(f"({name}) <- merge({', '.join(queue.name for queue in sources)}) by row;")

    def add_marker(self) -> None:
        source = self.take()
        policy = self.policy(Name("row", source.row, False))
        self.graph.append(f"({self.add(source.row, source.rate)}) <- window({source.name}) {policy};")

    def add_cycle(self, bodies: Sequence[Callable[[Queue], object]] = ()) -> None:
        """Feeds some of an operator's results back to it, while fuel lasts."""
        source = self.take()
        back, mixed = Queue(self.fresh("back"), source.row), Queue(self.fresh("mixed"), source.row, source.rate)
        self.graph.append(f"queue {back.name}: {back.row.name};")
        self.graph.append(f"({mixed.name}) <- merge({source.name}, {back.name}) by row;")
        self.random.choice(bodies or [self.add_stateful, self.add_aggregate, self.add_sort, self.add_join])(mixed)
        results, fuel = self.queues[-1], Name(self.fresh("$fuel"), I64)
        self.graph.append(f"var {fuel.text}: i64 = 40;")
        body = (f"on rows(row) {{\nif {fuel.text} > 0 && row.n % 3 == 0 {{\n{fuel.text} = {fuel.text} - 1;\n"
                f"emit out <- {self.row_value(back.row, [Name('row', results.row)], 'row')};\n}}\n}}\n"
                f"on end {{ {fuel.text} = 5; emit out <- {self.row_value(back.row, [], None)}; punctuate out; }}")
        self.add_definition({f"rows: {results.row.name}": results}, {f"out: {back.row.name}": back.name}, [fuel], body)

    def makers(self) -> list[Maker]:
        makers: list[Maker] = [*[self.add_stateless] * 4, *[self.add_aggregate] * 6]
        makers += [self.add_stateful, self.add_keyed] * 2
        makers += [self.add_sort, self.add_join, self.add_merge] * 2
        makers += [self.add_rated, self.add_marker, self.add_cycle, self.add_aliasing]
        makers += [self.add_event_aggregate, self.add_relation] * 4
        return makers


def program_files(builder: Builder, operators: int, bad_rate: float) -> dict[str, str]:
    """The text of p.river and of its inputs."""
    for _ in range(builder.random.choice([1, 1, 2, 3])):
        builder.add_input(bad_rate)
    for _ in range(operators):
        builder.random.choice(builder.makers())()
    for queue in builder.queues:
        if queue not in builder.read or (builder.chance(builder.shown) and f"{queue.name}.csv" not in builder.files):
            builder.add_output(queue)
    return {"p.river": "\n".join(["river 1;", *builder.declarations, *builder.graph, ""]), **builder.files}
