"""Random graphs with static rates: filters, splits, joins and feedback loops, over raw files."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby
from random import Random

PAIR = "Pair"
TYPES = ["f32", "f32", "f32", "i32", "i32", "f64", "i64", "u8", "i16", "bool", PAIR]
FLOATS = ("f32", "f64")
SLOTS = 4  # In every array.
ODD_FLOATS = [0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, 3e38]

Scope = list[tuple[str, str]]  # Text and type.


@dataclass(frozen=True)
class Stream:
    name: str
    type: str
    rate: Fraction  # Items for each row of input.


class Builder:
    def __init__(self, random: Random, rows: int) -> None:
        self.random, self.rows = random, rows
        self.failing = random.random() < 0.35
        self.lines = ["river 1;", f"type {PAIR} = {{real: f32, whole: i32}};",
                      "fn clip(x: f32) -> i32 { if abs(x) < 1e6f32 { return x as i32; } return 7i32; }",
                      f"fn twice(x: {PAIR}) -> {PAIR} {{ return {{real: x.real + x.real, whole: x.whole *% 2i32}}; }}",
                      f"fn table() -> [i32; {SLOTS}] {{ return array[3i32, -1i32, 400i32, 0i32]; }}",
                      f"var $table: [i32; {SLOTS}] = table();"]
        self.names = 0
        self.window = 0  # Items that the filter in hand may still peek at.
        self.item_type = ""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def literal(self, type: str) -> str:
        if type == PAIR:
            return f"{{real: {self.literal('f32')}, whole: {self.literal('i32')}}}"
        if type == "bool":
            return self.pick("true", "false")
        number = f"{self.random.uniform(-2, 2):.2f}" if type in FLOATS else self.random.randint(-3 * (type != "u8"), 9)
        return f"({number}{'' if type in ('f64', 'i64') else type})"

    def converted(self, value: str, given: str, wanted: str) -> str:
        if given == wanted:
            return value
        if given == PAIR:
            return self.converted(*self.random.choice([(f"{value}.real", "f32"), (f"{value}.whole", "i32")]), wanted)
        if wanted == PAIR:
            return f"{{real: {self.converted(value, given, 'f32')}, whole: {self.literal('i32')}}}"
        if wanted == "bool":
            return f"({value} {self.pick('<', '>=', '!=')} {self.literal(given)})"
        if given == "bool":
            return self.converted(f"({value} as i32)", "i32", wanted)
        if given == "f64":
            return self.converted(f"(max(min({value}, 1e30), -1e30) as f32)", "f32", wanted)
        if given == "f32" and wanted != "f64":
            return self.converted(f"clip({value})", "i32", wanted)
        return f"({value} {'as' if wanted in FLOATS else 'as%'} {wanted})"

    def position(self, limit: int, scope: Scope, depth: int) -> str:
        if depth <= 0 or self.chance(0.6):
            return str(self.random.randrange(limit))
        return f"((({self.expression('i32', scope, depth - 1)} & 255i32) % {limit}i32) as i64)"

    def forms(self, type: str, of: Callable[[str], str]) -> list[Callable[[], str]]:
        def infix(operand: str, *operators: str) -> Callable[[], str]:
            return lambda: f"({of(operand)} {self.pick(*operators)} {of(operand)})"

        if type == PAIR:
            return [lambda: f"{{real: {of('f32')}, whole: {of('i32')}}}", lambda: f"twice({of(PAIR)})"]
        if type == "bool":
            return [infix(self.pick(*TYPES), "<", "<=", "==", "!=", ">"), infix(type, "&&", "||"),
                    lambda: f"(!{of(type)})"]
        forms = [lambda: f"{self.pick('min', 'max')}({of(type)}, {of(type)})"]
        if type in FLOATS:
            function = self.pick("atan", "atan", "sqrt", "floor", "ceil", "sin")
            return [*forms, infix(type, "+", "-"), infix(type, "+", "*"), infix(type, "*", "/"),
                    lambda: f"{self.pick('abs', '-')}({of(type)})",
                    lambda: f"({function}({of(type)} as f64) as {type})"]
        return [*forms, infix(type, "+%", "-%", "*%"), infix(type, "&", "|", "^"), lambda: f"(~{of(type)})",
                lambda: f"({of(type)} {self.pick('/', '%')} (3 as% {type}))",
                lambda: f"({of(type)} {self.pick('<<', '>>')} ({of('i64')} & 7))"]

    def expression(self, type: str, scope: Scope, depth: int = 2) -> str:
        def of(wanted: str) -> str:
            return self.expression(wanted, scope, depth - 1)

        def leaf() -> str:
            if self.window and self.chance(0.4):
                return self.converted(f"peek(in, {self.position(self.window, scope, depth)})", self.item_type, type)
            text, given = self.random.choice([name for name in scope if name[1] == type or self.chance(0.3)] or scope)
            return self.converted(text.replace("#", self.position(SLOTS, scope, depth)), given, type)

        def binding() -> str:
            name = (self.fresh("bound"), self.pick(*TYPES))
            return f"(let {name[0]} = {of(name[1])} in {self.expression(type, [*scope, name], depth - 1)})"

        if depth <= 0:
            return leaf() if self.chance(0.85) else self.literal(type)
        forms = [*self.forms(type, of), leaf, leaf, binding]
        forms.append(lambda: f"({of('bool')} ? {of(type)} : {of(type)})")
        return self.random.choice(forms)()

    def statement(self, scope: Scope, places: Scope, depth: int) -> str:
        def inner(*names: tuple[str, str]) -> str:
            within, changeable = [*scope, *names], [*places]
            return "\n".join(self.statement(within, changeable, depth - 1) for _ in range(self.random.randint(1, 2)))

        match self.pick("let", "array", "assign", "assign", "assign", *["if", "if", "while"] * (depth > 0)):
            case "assign" if places:
                text, type = self.random.choice(places)
                return f"{text.replace('#', self.position(SLOTS, scope, 1))} = {self.expression(type, scope)};"
            case "if":
                return f"if {self.expression('bool', scope, 1)} {{\n{inner()}\n}} else {{\n{inner()}\n}}"
            case "while":
                count, limit = self.fresh("count"), self.position(SLOTS, scope, 1)
                leaving = f"if {self.expression('bool', scope, 1)} {{ break; }}" * self.chance(0.15)
                return (f"let {count} = 0;\nwhile {count} < {limit} {{\n{inner((count, 'i64'))}\n{leaving}\n"
                        f"{count} = {count} +% 1;\n}}")
            case "array":
                name, type = self.fresh("array"), self.pick(*TYPES)
                text, value = f"{name}[#]", f"zero([{type}; {SLOTS}])"
            case _:
                text = name = self.fresh("local")
                type = self.pick(*TYPES)
                value = self.expression(type, scope)
        scope.append((text, type))
        places.append((text, type))
        return f"let {name} = {value};"

    def trap(self, stream: Stream) -> str:
        """Goes wrong on a few of the items, or at the start."""
        if not self.failing or self.chance(0.5):
            return ""
        value = self.converted("peek(in, 0)", stream.type, "f32")
        fault = self.pick('fail "trapped";', "peek(in, 1000);", "pop(in);", "$table[9];", "return;")
        return f"if abs(clip({value} * 1000.0f32)) % {self.rows // 2 + 2}i32 == 1i32 {{ {fault} }}"

    def general_work(self, stream: Stream, out: str, rates: tuple[int, int, int], state: Scope) -> str:
        self.window, pop, push = rates
        self.item_type = stream.type
        scope = [("$table[#]", "i32"), ("$gain", "f32"), ("$weights[#]", "f32"), *state]
        scope += [("firing", "i64")] * self.chance(0.05)
        places = [*state]
        body = [self.trap(stream), *(self.statement(scope, places, 2) for _ in range(self.random.randint(0, 4)))]
        body += [f"{text} = {self.expression(type, scope)};" for text, type in state]
        for _ in range(push):
            emit = [f"emit out <- {self.expression(out, scope)};" for _ in range(2)]
            choice = f"if {self.expression('bool', scope, 1)} {{ {emit[0]} }} else {{ {emit[1]} }}"
            body.append(choice if self.chance(0.3) else emit[0])
        return "\n".join([*body, *["pop(in);"] * pop])

    def sum_work(self, stream: Stream, rates: tuple[int, int, int]) -> str:
        peek, pop, push = rates
        term = f"{self.converted('peek(in, i)', stream.type, 'f32')} * $weights[(i +% row) % {SLOTS}]"
        return (f"{self.trap(stream)}\nlet row = 0;\nwhile row < {push} {{\nlet total = $gain;\nlet i = 0;\n"
                f"while i < {peek} {{ total = total + {term}; i = i +% 1; }}\nemit out <- total;\nrow = row +% 1;\n}}\n"
                + "pop(in);" * pop)

    def filter_maker(self, model: Stream, out: str | None = None, even: bool = False) -> Callable[[Stream], Stream]:
        """Defines a filter, and returns what adds an instance of it."""
        pop, push = (1, 1) if even else (self.random.choice([1, 1, 2, 3]) for _ in range(2))
        pop, push = (pop, 1) if model.rate > 2 else (1, push) if model.rate < 0.3 else (pop, push)
        rates = (pop + (0 if even else self.random.choice([0, 0, 1, 6])), pop, push)
        state = [("$state", self.pick(*TYPES))] * self.chance(0.2)
        sums = not out and not state and self.chance(0.35)
        type = out or ("f32" if sums else self.pick(*TYPES))
        work = self.sum_work(model, rates) if sums else self.general_work(model, type, rates, state)
        prints = not even and self.chance(0.1)
        work += "\nif firing % 3 == 0 { emit log <- {line: firing as text}; }" * prints
        start = f"$weights[1] = $gain * 0.5f32; $weights[2] = {self.literal('f32')};"
        start += f"emit out <- {self.literal(type)};" * self.random.choice([0] * 8 + [1, 3])
        start += "$table[$gain as i64];" * (self.failing and self.chance(0.05))
        name, own = self.fresh("Filter"), "".join(f", {text}: {held}" for text, held in state)
        self.lines.append(
            f"operator {name}(in: {model.type} peek {rates[0]} pop {pop}, $table: [i32; {SLOTS}], $gain: f32, "
            f"$weights: [f32; {SLOTS}]{own}) -> (out: {type} push {push}{', log: {line: text}' * prints}, "
            f"$weights{own}) {{\non start {{ {start} }}\non work {{\n{work}\n}}\n}}")

        def instance(stream: Stream) -> Stream:
            result, key = Stream(self.fresh("items"), type, stream.rate * push / pop), self.fresh("")
            self.lines += [f"var $gain{key}: f32 = {self.pick('0.25f32', '0.25f32', '-1.5f32')};",
                           f"var $weights{key}: [f32; {SLOTS}];", *(f"var $state{key}: {held};" for _, held in state)]
            variables = f"$weights{key}" + f", $state{key}" * len(state)
            self.lines.append(f"({result.name}{f', log{key}' * prints}, {variables}) <- "
                              f"{name}({stream.name}, $table, $gain{key}, {variables});")
            self.lines += [f'output log{key} with (path = "{self.pick("-", f"out_log{key}.csv")}");'] * prints
            return result

        return instance

    def route(self, inputs: list[tuple[Stream, int]], pushes: list[int], start: str = "") -> list[Stream]:
        """Deals the inputs' items out in turn."""
        name, type, (first, pop) = self.fresh("Route"), inputs[0][0].type, inputs[0]
        pops = [f"pop(in{i})" for i, (_, count) in enumerate(inputs) for _ in range(count)]
        targets = [f"out{i}" for i, count in enumerate(pushes) for _ in range(count)]
        moves = [(f"emit {target} <- {item};", len(list(run)), self.fresh("i"))
                 for (target, item), run in groupby(zip(targets, pops, strict=True))]
        outputs = [Stream(self.fresh("routed"), type, first.rate * push / pop) for push in pushes]
        self.lines += [
            f"operator {name}({', '.join(f'in{i}: {type} peek {n} pop {n}' for i, (_, n) in enumerate(inputs))}) -> "
            f"({', '.join(f'out{i}: {type} push {n}' for i, n in enumerate(pushes))}) {{ {start}\non work {{\n"
            + "\n".join(move * count if self.chance(0.5) else
                        f"let {i} = 0; while {i} < {count} {{ {move} {i} = {i} + 1; }}" for move, count, i in moves)
            + "\n}\n}",
            f"({', '.join(out.name for out in outputs)}) <- {name}({', '.join(each.name for each, _ in inputs)});"]
        return outputs

    def join(self, branches: list[Stream]) -> Stream:
        type = branches[0].type
        branches = [each if each.type == type else self.filter_maker(each, type, True)(each) for each in branches]
        ratios = [each.rate / branches[0].rate for each in branches]
        weights = [min(9, int(ratio * math.lcm(*(each.denominator for each in ratios)))) for ratio in ratios]
        return self.route(list(zip(branches, weights)), [sum(weights)])[0]

    def split_join(self, stream: Stream, depth: int) -> Stream:
        weights = [self.random.randint(1, 2) for _ in range(self.random.choice([2, 2, 3, 3, 5]))]
        branches = [stream] * len(weights) if self.chance(0.6) else self.route([(stream, sum(weights))], weights)
        step = self.filter_maker(stream) if self.chance(0.6) else lambda branch: self.stream(branch, depth - 1)
        return self.join([step(branch) for branch in branches])

    def feedback(self, stream: Stream) -> Stream:
        back = Stream(self.fresh("back"), stream.type, stream.rate)
        self.lines.append(f"queue {back.name}: {back.type};")
        mixed = self.route([(stream, 1), (back, 1)], [2])[0]
        out, again = self.route([(self.filter_maker(mixed, stream.type, True)(mixed), 2)], [1, 1])
        delay = f"emit out0 <- {self.literal(stream.type)};" * self.random.choice([1, 1, 5])
        closing = self.route([(again, 1)], [1], f"on start {{ {delay} }}")[0]
        self.lines[-1] = self.lines[-1].replace(f"({closing.name})", f"({back.name})")
        return out

    def dynamic(self, stream: Stream) -> Stream:
        name, result = self.fresh("Dynamic"), Stream(self.fresh("kept"), stream.type, stream.rate)
        self.lines += [f"operator {name}(in: {stream.type}) -> (out: {stream.type}) {{ on in(item) {{\n"
                       f"if {self.converted('item', stream.type, 'i32')} != 1i32 {{ emit out <- item; }} }} }}",
                       f"({result.name}) <- {name}({stream.name});"]
        return result

    def adapt(self, queue: str, given: str, wanted: str, value: str) -> str:
        name, result = self.fresh("Adapt"), self.fresh("adapted")
        self.lines += [f"operator {name}(in: {given} peek 1 pop 1) -> (out: {wanted} push 1) "
                       f"{{ on work {{ emit out <- {value}; }} }}", f"({result}) <- {name}({queue});"]
        return result

    def write(self, stream: Stream) -> None:
        row, value = (PAIR, "pop(in)") if stream.type == PAIR else (f"{{item: {stream.type}}}", "{item: pop(in)}")
        queue = self.adapt(stream.name, stream.type, row, value)
        options = self.pick(*[f'"out_{queue}", format = "raw"'] * 3, f'"out_{queue}.csv"', '"-"')
        self.lines.append(f"output {queue} with (path = {options});")

    def stream(self, stream: Stream, depth: int) -> Stream:
        for _ in range(self.random.randint(1, 1 + depth)):
            match self.pick(*["filter"] * 9, *["split"] * 6 * (depth > 0), "feedback", "dynamic"):
                case "split":
                    stream = self.split_join(stream, depth)
                case "feedback":
                    stream = self.feedback(stream)
                case "dynamic":
                    stream = self.dynamic(stream)
                case _:
                    stream = self.filter_maker(stream)(stream)
            if self.chance(0.15):
                self.write(stream)
        return stream

    def read(self, files: dict[str, str]) -> Stream:
        name, odd = self.fresh("input"), self.random.choice([0, 0, 0.01])
        numbers = [self.random.choice(ODD_FLOATS) if self.chance(odd) else self.random.uniform(-9, 9)
                   for _ in range(self.rows)]
        if self.chance(0.8):
            data = struct.pack(f"<{self.rows}f", *numbers) + b"\1\2" * self.chance(0.1)
            files[name], format = data.decode(errors="surrogateescape"), "raw"
        else:
            files[name], format = "".join(f"{number:.3f}\n" for number in numbers), "csv"
        self.lines.append(f'input {name}: {{item: f32}} with (path = "{name}", format = "{format}");')
        return Stream(self.adapt(name, "{item: f32}", "f32", "pop(in).item"), "f32", Fraction(1))


def rate_program_files(random: Random, rows: int) -> dict[str, str]:
    """The text of p.river and of its inputs."""
    builder, files = Builder(random, rows), dict[str, str]()
    stream = builder.stream(builder.read(files), 2)
    if builder.chance(0.2):
        stream = builder.join([stream, builder.stream(builder.read(files), 0)])
    builder.write(stream)
    return {"p.river": "\n".join([*builder.lines, ""]), **files}
