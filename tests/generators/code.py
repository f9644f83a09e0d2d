"""Random well-typed expressions, statements and functions. Every loop ends, and no value grows without bound."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from generators.values import (ARRAY_LENGTH, BOOL, BYTES, DECIMALS, F64, I64, INTEGERS, NUMBERS, SCALARS, TEXT, TIME,
                               U8, Type, literal, quoted)

PATTERNS = ["a", "ab", "^a", "^ab", r"^\d{2}", r"^\d{4}-\d\d", "^[a-c0-9][ b]", r"^[\da-f]{17}", r"a\.b", "b{1}c",
            "a|b", "(a)(b)?", "^$", r"\w+", "É", "[ab]", "^k[0-4]", "-{6}"]
MATCH_TESTS = ["> 0", "== 0", ">= 1", "> 1"]
REPLACEMENTS = ['""', '"x"', '"<$&>"']
ITEMS_MAX = 6


@dataclass(frozen=True)
class Name:
    """Something that code can read."""

    text: str
    type: Type
    changeable: bool = True


Scope = list[Name]


class Coder:
    """Writes the code of one program. A `risk` of the operations that can fail are left free to end the run."""

    def __init__(self, random: Random, risk: float) -> None:
        self.random, self.risk = random, risk
        self.declarations: list[str] = []
        self.types: dict[str, Type] = {}
        self.names = 0
        # A program with few types has many values that fit together.
        self.palette = [I64, TEXT, F64, *random.sample(SCALARS, 3)]
        for _ in range(5):
            self.palette.append(self.composite([type for type in self.palette if not any(p.parts for p in type.parts)]))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def declare(self, spelling: str, kind: str, *parts: Type, fields: tuple[str, ...] = ()) -> Type:
        if spelling not in self.types:
            self.types[spelling] = Type(self.fresh("Type"), kind, parts, fields)
            self.declarations.append(f"type {self.types[spelling].name} = {spelling};")
        return self.types[spelling]

    def record(self, fields: dict[str, Type]) -> Type:
        spelling = ", ".join(f"{name}: {type.name}" for name, type in fields.items())
        return self.declare(f"{{{spelling}}}", "record", *fields.values(), fields=tuple(fields))

    def list_of(self, element: Type) -> Type:
        return self.declare(f"[{element.name}]", "list", element)

    def optional(self, element: Type) -> Type:
        return self.declare(f"{element.name}?", "optional", element)

    def map_of(self, key: Type, value: Type) -> Type:
        return self.declare(f"map[{key.name}]{value.name}", "map", key, value)

    def composite(self, parts: list[Type]) -> Type:
        part = self.random.choice(parts[-3:])
        match self.pick("list", "list", "list", "map", "map", "record", "record", "optional", "array", "closure"):
            case "map":
                return self.map_of(self.random.choice([type for type in parts if not type.holds("closure")]), part)
            case "record":
                return self.record({"x": part, "Y": self.random.choice(parts)})
            case "optional" if part.kind != "optional":
                return self.optional(part)
            case "array":
                return self.declare(f"[{part.name}; {ARRAY_LENGTH}]", "array", part)
            case "closure":
                return self.declare(f"fn(i64) -> {part.name}", "closure", I64, part)
        return self.list_of(part)

    def any_type(self, *without: str) -> Type:
        return self.random.choice([type for type in self.palette if not type.holds(*without)])

    def readable(self, scope: Scope) -> Scope:
        """The names in scope, and their fields."""
        fields = [Name(f"{name.text}.{field}", part, name.changeable)
                  for name in scope for field, part in zip(name.type.fields, name.type.parts)]
        return scope + self.readable(fields) if fields else scope

    def held_type(self, scope: Scope, *without: str) -> Type:
        types = [name.type for name in self.readable(scope) if not name.type.holds(*without)]
        return self.random.choice(types) if types and self.chance(0.8) else self.any_type(*without)

    def guarded(self, type: Type, expression: str) -> str:
        if self.chance(self.risk):
            return f"({expression})"
        name = self.fresh("tried")
        return f"(let {name} = try({expression}) in present({name}) ? unwrap({name}) : {literal(self.random, type)})"

    def expression(self, type: Type, scope: Scope, depth: int = 2) -> str:
        names = [name.text for name in self.readable(scope) if name.type == type]
        if names and self.chance(0.9 if depth <= 0 else 0.25):
            return self.random.choice(names)
        if depth <= 0 and not type.parts:
            return literal(self.random, type)

        def of(wanted: Type) -> str:
            return self.expression(wanted, scope, depth - 1)

        if depth <= 0:
            return self.composed(type, of)
        forms = self.own_forms(type, scope, of) * 2 + self.common_forms(type, scope, depth, of)
        return self.random.choice(forms)()

    def composed(self, type: Type, of: Callable[[Type], str]) -> str:
        count = self.random.randrange(4)
        match type.kind:
            case "record":
                return "{" + ", ".join(f"{name}: {of(part)}" for name, part in zip(type.fields, type.parts)) + "}"
            case "array":
                return "array[" + ", ".join(of(type.parts[0]) for _ in range(ARRAY_LENGTH)) + "]"
            case "list" if count:
                return "[" + ", ".join(of(type.parts[0]) for _ in range(count)) + "]"
            case "map" if count:
                return "map{" + ", ".join(f"{of(type.parts[0])}: {of(type.parts[1])}" for _ in range(count)) + "}"
            case "optional" if count:
                return f"some({of(type.parts[0])})"
            case "closure" if count:
                bound = self.any_type("closure")
                return f"bind({self.function([bound, I64], type.parts[1], 0)}, {of(bound)})"
        return f"zero({type.name})"

    def common_forms(self, type: Type, scope: Scope, depth: int, of: Callable[[Type], str]) -> list[Callable[[], str]]:
        def binding() -> str:
            name = Name(self.fresh("bound"), self.held_type(scope), False)
            return f"(let {name.text} = {of(name.type)} in {self.expression(type, [*scope, name], depth - 1)})"

        def call() -> str:
            parameters = [type, self.held_type(scope)]
            return self.guarded(type, f"{self.function(parameters, type, 2)}({', '.join(map(of, parameters))})")

        def part_of(whole: Type) -> Callable[[], str]:
            if whole.kind == "optional":
                return lambda: self.guarded(type, f"unwrap({of(whole)})")
            if whole.kind == "closure":
                return lambda: self.guarded(type, f"({of(whole)})({of(I64)})")
            return lambda: self.guarded(type, f"({of(whole)})[{self.index(whole, of)}]")

        held = [name.type for name in self.readable(scope)]
        wholes = [whole for whole in held if whole.parts[-1:] == (type,) and not whole.fields]
        forms = [lambda: f"({of(BOOL)} ? {of(type)} : {of(type)})", binding, *map(part_of, wholes[-4:])]
        if not type.holds("map", "closure"):
            forms.append(lambda: f"{self.pick('min', 'max')}({of(type)}, {of(type)})")
        return [*forms, call] if depth > 1 else forms

    def index(self, whole: Type, of: Callable[[Type], str]) -> str:
        return of(whole.parts[0]) if whole.kind == "map" else self.pick("0", "1", f"({of(I64)} % 3)", of(I64))

    def own_forms(self, type: Type, scope: Scope, of: Callable[[Type], str]) -> list[Callable[[], str]]:
        def converted(*sources: Type) -> Callable[[], str]:
            return lambda: self.guarded(type, f"{of(self.random.choice(sources))} as {type.name}")

        def infix(*operators: str) -> Callable[[], str]:
            return lambda: f"({of(type)} {self.pick(*operators)} {of(type)})"

        def risky(form: Callable[[], str]) -> Callable[[], str]:
            return lambda: self.guarded(type, form())

        def clipped(form: Callable[[], str]) -> Callable[[], str]:
            return lambda: f"slice({form()}, 0, {ITEMS_MAX if type.parts else 60})"

        def sliced() -> str:
            return f"slice({of(type)}, {self.pick('0', '1', of(I64))}, {of(I64)})"

        def signed() -> str:
            return f"{'abs' if type.name[0] == 'u' else self.pick('abs', '-')}({of(type)})"

        held = [name.type for name in self.readable(scope)]
        numbers = converted(*NUMBERS, *[other for other in held if other in NUMBERS] * 4, TEXT, TEXT)
        match type.kind:
            case "bool":
                return self.conditions(scope, of) + [converted(TEXT, *INTEGERS)]
            case "integer":
                forms = [risky(infix("+", "-", "*", "/", "%")), infix("+%", "-%", "*%", "&", "|", "^"), risky(signed),
                         risky(lambda: f"{of(type)} {self.pick('<<', '>>')} {of(I64)}"), lambda: f"(~{of(type)})",
                         lambda: f"({of(self.random.choice(INTEGERS))} as% {type.name})", numbers, converted(BOOL)]
                sized = [TEXT, *[other for other in held if other.kind in ("list", "map", "array", "bytes")]]
                if type == I64:
                    forms += [lambda: f"length({of(self.random.choice(sized))})", converted(TIME),
                              lambda: f"{self.pick('find', 'find_last')}({of(TEXT)}, {of(TEXT)}, {of(I64)})"]
                return forms + [risky(lambda: f"({of(TEXT)})[{of(I64)}]")] * (type == U8)
            case "float":
                maths = [lambda: f"{self.pick('sqrt', 'exp', 'log', 'sin', 'floor', 'ceil', 'round')}({of(F64)})",
                         lambda: f"{self.pick('pow', 'atan2')}({of(F64)}, {of(F64)})"]
                return [infix("+", "-", "*"), infix("/", "%"), signed, numbers] + maths * (type == F64)
            case "decimal":
                return [risky(infix("+", "-")), signed, numbers,
                        risky(lambda: f"({of(type)} * {of(self.random.choice(DECIMALS))}) as {type.name}")]
            case "time":
                return [converted(I64, TEXT)]
            case "bytes":
                return [clipped(infix("++")), sliced, converted(TEXT)]
            case "text":
                return [clipped(infix("++")), sliced, converted(BYTES), *map(clipped, self.text_forms(scope, of))]
            case "optional":
                return [lambda: self.composed(type, of), lambda: f"try({of(type.parts[0])})"]
            case "list":
                return [clipped(infix("++")), sliced, *self.list_forms(type, held, of)]
        return [lambda: self.composed(type, of)]

    def pattern(self) -> str:
        return quoted(self.random.choice(PATTERNS))

    def conditions(self, scope: Scope, of: Callable[[Type], str]) -> list[Callable[[], str]]:
        def comparison() -> str:
            type = self.held_type(scope, "closure")
            operator = self.pick("==", "!=") if type.holds("map") else self.pick("==", "!=", "<", "<=", ">", ">=")
            return f"({of(type)} {operator} {of(type)})"

        def membership() -> str:
            type = self.held_type(scope, "closure")
            whole = type if type.kind in ("list", "map") else self.list_of(type)
            return f"contains({of(whole)}, {of(whole.parts[0])})"

        return [comparison, comparison, comparison, membership, lambda: f"(!{of(BOOL)})",
                lambda: f"({of(BOOL)} {self.pick('&&', '||')} {of(BOOL)})",
                lambda: f"regex_test({of(TEXT)}, {self.pattern()})",
                lambda: f"(length(regex_match({of(TEXT)}, {self.pattern()})) {self.pick(*MATCH_TESTS)})"]

    def text_forms(self, scope: Scope, of: Callable[[Type], str]) -> list[Callable[[], str]]:
        return [lambda: f"({of(self.held_type(scope, 'closure'))} as text)",
                lambda: f"({of(TEXT)} ++ {of(TEXT)} ++ {of(TEXT)})",
                lambda: f"{self.pick('lower', 'upper')}({of(TEXT)})",
                lambda: f"{self.pick('trim_start', 'trim_end')}({of(TEXT)}, {literal(self.random, TEXT)})",
                lambda: f"replace({of(TEXT)}, {of(TEXT)}, {literal(self.random, TEXT)}, {of(BOOL)})",
                lambda: f"regex_replace({of(TEXT)}, {self.pattern()}, {self.pick(*REPLACEMENTS)}, {of(BOOL)})"]

    def list_forms(self, type: Type, held: list[Type], of: Callable[[Type], str]) -> list[Callable[[], str]]:
        element = type.parts[0]
        maps = [other for other in held if other.kind == "map" and other.parts[0] == element]
        forms = [lambda: self.composed(type, of), lambda: f"repeat({of(element)}, {of(I64)} % 4)"]
        forms += [lambda: f"keys({of(self.random.choice(maps))})"] * bool(maps)
        forms += [lambda: f"sorted({of(type)})"] * (not type.holds("map", "closure"))
        return forms + [lambda: f"slice(tokenize({of(TEXT)}, \" ,b\", {of(BOOL)}), 0, {ITEMS_MAX})",
                        lambda: f"regex_match({of(TEXT)}, {self.pattern()})"] * (element == TEXT)

    def function(self, parameters: list[Type], result: Type, statements: int) -> str:
        name = self.fresh("compute")
        scope = [Name(self.fresh("given"), type) for type in parameters]
        head = ", ".join(f"{parameter.text}: {parameter.type.name}" for parameter in scope)
        body = self.block(scope, statements, 0)
        ending = self.expression(result, scope, min(statements, 1))
        self.declarations.append(f"fn {name}({head}) -> {result.name} {{\n{body}\nreturn {ending};\n}}")
        return name

    def change(self, root: Name, scope: Scope, depth: int) -> str:
        """A statement that changes some part of `root`."""
        def of(wanted: Type) -> str:
            return self.expression(wanted, scope, 0)

        place, type, before = root.text, root.type, ""
        while type.kind in ("record", "list", "array", "map") and self.chance(0.7):
            if type.kind == "record":
                field = self.random.randrange(len(type.fields))
                place, type = f"{place}.{type.fields[field]}", type.parts[field]
                continue
            if type.kind == "list" and self.chance(0.6):
                before += f"try {{ if length({place}) > {ITEMS_MAX} {{ {place} = slice({place}, 3, 9); }} }}\n"
                return before + self.attempt(f"append({place}, {self.expression(type.parts[0], scope, depth)});")
            if type.kind == "map" and self.chance(0.2):
                return before + self.attempt(f"remove({place}, {of(type.parts[0])});")
            if type.kind == "map":
                before += f"try {{ if length({place}) > {ITEMS_MAX} {{ remove({place}, keys({place})[0]); }} }}\n"
            place, type = f"{place}[{self.index(type, of)}]", type.parts[-1]
        return before + self.attempt(f"{place} = {self.expression(type, scope, depth)};")

    def attempt(self, statement: str) -> str:
        return statement if self.chance(self.risk) else f"try {{ {statement} }}"

    def statement(self, scope: Scope, depth: int, effect: Callable[[Scope], str] | None) -> str:
        def inner(*names: Name) -> str:
            return self.block([*scope, *names], self.random.randint(1, 2), depth - 1, effect)

        def leaving() -> str:
            return self.pick("", f"if {self.expression(BOOL, scope, 1)} {{ {self.pick('break', 'continue')}; }}")

        roots = [name for name in scope if name.changeable]
        sequences = [name.type for name in self.readable(scope) if name.type.kind in ("list", "array")]
        match self.pick("let", "change", "change", "change", "effect", *["if", "for", "while", "try"] * (depth > 0)):
            case "change" if roots:
                return self.change(self.random.choice(roots), scope, min(depth + 1, 2))
            case "effect" if effect:
                return effect(scope)
            case "if":
                return f"if {self.expression(BOOL, scope)} {{\n{inner()}\n}} else {{\n{inner()}\n}}"
            case "for" if sequences:
                type = self.random.choice(sequences)
                item = Name(self.fresh("item"), type.parts[0])
                return f"for {item.text} in ({self.expression(type, scope, 1)}) {{\n{leaving()}\n{inner(item)}\n}}"
            case "while":
                count = self.fresh("count")
                return (f"let {count} = 0;\nwhile {count} < 2 {{\n{count} = {count} + 1;\n{leaving()}\n"
                        f"{inner(Name(count, I64, False))}\n}}")
            case "try":
                failure = f"if {self.expression(BOOL, scope, 1)} {{ fail {self.expression(TEXT, scope, 0)}; }}"
                return f"try {{\n{inner()}\n{failure}\n{inner()}\n}} else {{\n{inner()}\n}}"
        local = Name(self.fresh("local"), self.held_type(scope))
        value = self.expression(local.type, scope, min(depth + 1, self.random.randrange(3)))
        scope.append(local)
        return f"let {local.text} = {value};"

    def block(self, scope: Scope, count: int, depth: int, effect: Callable[[Scope], str] | None = None) -> str:
        """Adds the block's own locals to `scope`."""
        return "\n".join(self.statement(scope, depth, effect) for _ in range(count))
