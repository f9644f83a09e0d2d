"""Random types, and their values as River literals and as CSV."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Type:
    name: str
    kind: str
    parts: tuple["Type", ...] = ()  # The fields; the element; the key and the value; the parameter and the result.
    fields: tuple[str, ...] = ()

    def holds(self, *kinds: str) -> bool:
        return self.kind in kinds or any(part.holds(*kinds) for part in self.parts)


BOOL, TEXT, BYTES, TIME = (Type(name, name) for name in ("bool", "text", "bytes", "time"))
INTEGERS = [Type(f"{sign}{bits}", "integer") for sign in "iu" for bits in (8, 16, 32, 64)]
I64, U8, U64 = INTEGERS[3], INTEGERS[4], INTEGERS[7]
F32, F64 = Type("f32", "float"), Type("f64", "float")
DECIMALS = [Type("decimal(9, 2)", "decimal"), Type("decimal(38, 4)", "decimal")]
NUMBERS = [*INTEGERS, I64, I64, F32, F64, F64, F64, *DECIMALS]
SCALARS = [*NUMBERS, BOOL, BOOL, TEXT, TEXT, TEXT, TEXT, BYTES, TIME]
ARRAY_LENGTH = 2

# Bytes that are not UTF-8 stand as Python's surrogate escapes.
TEXTS = ["", "a", "b", "ab", "abc", "a b", " a ", "12", "-7", "1.5", "1e3", "2024-03-01", "true", "[1,2]", "a,b",
         "x\ty", 'say "hi"', '"', "two\nlines", "cr\r", "\r\n", "É", "ßabc", "日本語", "\udcffab", "\udc80abc", "a\0b",
         "12345678", "123456789", "0123456789abcdef", "0123456789abcdefg", "a.b@c?", "ab" * 40]
FLOATS = ["0.0", "-0.0", "1.0", "-1.0", "0.1", "0.5", "2.5", "-2.5", "3.0", "127.9", "0.0001", "9999.9999", "1e16",
          "16777217.0", "9223372036854775808.0", "3e38", "1e-40", "inf", "-inf", "nan"]
DOUBLES = ["1e308", "-1e308", "5e-324", "1e-300", "1e100", "-1e100", "0.30000000000000004"]
ODD_CELLS = ["", " ", "x", "-", ".", "1.", ".5", "+3", " 4 ", "-0", "007", "1e2", "1e999", "0x10", "256", "1.2.3",
             "NaN", "99999999999999999999", "Infinity", '"5"', '""', '"a"b', '5" nail', '"a""b"', '"1\n2"', "1\r2",
             "1,2", "1.000"]


def integer_text(random: Random, type: Type) -> str:
    bits = int(type.name[1:])
    low, high = (-(1 << bits - 1), (1 << bits - 1) - 1) if type.name[0] == "i" else (0, (1 << bits) - 1)
    if random.random() < 0.8:
        return str(random.randint(max(low, -2), 5))
    return str(random.choice([low, low + 1, high, high - 1, random.randint(low, high), min(high, 10**8), high // 2]))


def number_text(random: Random, type: Type) -> str:
    if type.kind == "integer":
        return integer_text(random, type)
    if type.kind == "decimal":
        largest = "9999999.99" if type == DECIMALS[0] else "9" * 34 + ".9999"
        return random.choice(["0.00", "1.50", "-0.05", "12.25", "-3.00", largest, "-" + largest])
    if random.random() < 0.6:
        return f"{random.uniform(-50, 200):.{random.choice([1, 2, 2, 5, 15])}f}"
    return random.choice(FLOATS + DOUBLES if type == F64 else FLOATS)


def quoted(text: str) -> str:
    data = text.encode(errors="surrogateescape")
    return '"' + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}"
                         for byte in data) + '"'


def literal(random: Random, type: Type) -> str:
    match type.kind:
        case "bool":
            return random.choice(["true", "false"])
        case "text" | "bytes":
            return ("b" if type == BYTES else "") + quoted(random.choice(TEXTS))
        case "time":
            return f"{random.choice([0, 1, 1709285400000000, 86400000000])}_time"
        case "integer":
            return f"({integer_text(random, type)}{'' if type == I64 else type.name})"
        case "float":
            text = number_text(random, type)
            return f"({text}{'' if type == F64 else '_f32' if text[-1] in 'fn' else 'f32'})"
        case "decimal":
            return f"({number_text(random, type)}_{type.name})"
    return f"zero({type.name})"


def value_text(random: Random, type: Type) -> str:
    """A value as an input spells it, before any quoting."""
    match type.kind:
        case "bool":
            return random.choice(["true", "false"])
        case "text" | "bytes":
            return random.choice(TEXTS if random.random() < 0.5 else TEXTS[:10])
        case "time":
            return random.choice(["2024-03-01 09:30:00", "1970-01-01T00:00:00Z", "2024-03-01"])
        case "optional":
            return value_text(random, type.parts[0]) if random.random() < 0.7 else ""
        case "list":
            return "[" + ",".join(value_text(random, type.parts[0]) for _ in range(random.randrange(4))) + "]"
    return number_text(random, type)


def csv_text(random: Random, row: Type, count: int, bad_rate: float) -> str:
    """Rows whose `n` mostly rises and whose `k` repeats. About `bad_rate` of them are odd, and most of those bad."""
    separator = random.choice(",,,,,\t;|")
    messy, plain, header = random.random() < 0.4, random.random() < 0.3, random.random() < 0.5
    columns = list(zip(row.fields, row.parts))
    if header:
        columns += [("spare", TEXT)] * random.randrange(2)
        random.shuffle(columns)
    key_count = random.choice([1, 3, 3, 10, 200, count + 1])
    keys = [f"k{i}" + "-" * random.choice([0, 0, 6, 7, 90]) for i in range(key_count)]
    line_ends = ["\n", "\n", "\r\n", "\n\n", "\r\n\r\n"] if messy else [random.choice(["\n", "\n", "\n", "\r\n"])]

    def cell(name: str, type: Type, number: int) -> str:
        text = str(number - (random.random() < 0.1) * 3) if name == "n" else value_text(random, type)
        if name == "k":
            text = random.choice(keys) + "long" * 5000 * (messy and random.random() < 2 / count)
        awkward = any(letter in text for letter in separator + '"\r\n')
        if awkward and plain:
            return "[]" if type.kind == "list" else "plain"
        return '"' + text.replace('"', '""') + '"' if awkward or (messy and random.random() < 0.2) else text

    lines = [separator.join(name for name, _ in columns)] if header else []
    for number in range(count):
        cells = [cell(name, type, number) for name, type in columns]
        if number and random.random() < bad_rate:
            place = random.randrange(len(cells))
            cells[place:place + 1] = [random.choice(ODD_CELLS) for _ in range(random.choice([0, 1, 1, 1, 1, 1, 2]))]
        lines.append(separator.join(cells))
    text = "".join(line + random.choice(line_ends) for line in lines)
    return text.rstrip("\r\n") if random.random() < 0.2 else text
