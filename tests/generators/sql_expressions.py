"""Random scalar expressions, conditions and aggregates that mean the same to Hirundo and to SQLite.

Where the two spell a thing differently, the text holds both spellings: see `either`.
"""

import re
import statistics
from ast import literal_eval
from collections.abc import Callable
from random import Random
from typing import Any

from generators.sql_data import FLOAT, INTEGER, TEXT, WORDS

RATIO = "ratio"  # A float that may have been rounded, and so is only passed on.
KINDS = [INTEGER, INTEGER, FLOAT, TEXT]
COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]

Scope = dict[str, str]  # Expressions that can be used, and their types.


def either(ours: str, theirs: str) -> str:
    return f"«{ours}¦{theirs}»"


def spelt(text: str, for_sqlite: bool) -> str:
    while "«" in text:
        text = re.sub("«([^«»¦]*)¦([^«»¦]*)»", r"\2" if for_sqlite else r"\1", text)
    return text


def literal(random: Random, kind: str) -> str:
    if kind == TEXT:
        return f"'{random.choice(WORDS)}'"
    return f"({random.randint(-2, 4)})" if kind == INTEGER else f"({random.randint(-4, 4) / 2}e0)"


def column(random: Random, scope: Scope, kind: str) -> str:
    names = [name for name in scope if scope[name] == kind]
    return random.choice(names) if names else f"CAST({literal(random, kind)} AS {kind})"


# {i}, {f} and {t} stand for an integer, a float and a text, {x} for the type in hand, and {c} for a condition.
FORMS = {
    INTEGER: ["({i} + {i})", "({i} - {i})", "({i} * 2)", "(- {i})", "({i} / NULLIF({i}, 0))", "({i} % 3)", "ABS({i})",
              "LENGTH({t})", "INSTR({t}, 'b')", "CAST({c} AS BIGINT)"],
    FLOAT: ["({f} + {f})", "({f} - {i})", "({f} * 2)", "ABS({f})", "CAST({i} AS DOUBLE)", "ROUND({f})"],
    TEXT: ["({t} || {t})", "SUBSTR({t}, 2)", "SUBSTR({t}, 1, 2)", "REPLACE({t}, 'a', 'bb')", "CAST({i} AS TEXT)",
           "TRIM({t}, 'a')"],
}
ANY_FORMS = ["COALESCE({x}, {x})", "NULLIF({x}, {x})", "CASE WHEN {c} THEN {x} END",
             "CASE WHEN {c} THEN {x} ELSE {x} END", "CASE {i} WHEN 1 THEN {x} WHEN {i} THEN NULL ELSE {x} END"]
TESTS = ["({x} IS NULL)", "({x} IS NOT NULL)", "({x} IS DISTINCT FROM {x})", "({x} BETWEEN {x} AND {x})",
         "({x} NOT IN ({x}, {x}))", "({i} IN (1, 2, NULL))", "({i} IN (9, -1, 3, 0, 5, 7, 11, -3))", "({t} LIKE 'a%')",
         "({t} NOT LIKE '%b')", "({t} LIKE '_%x')", "({t} LIKE {t})", "({i} < {f})"]
CONNECTIVES = ["({c} AND {c})", "({c} OR {c})", "({c} OR {c})", "(NOT {c})", "({c} IS NOT TRUE)"]

RESULTS = {"COUNT": INTEGER, "AVG": RATIO}
# The form, the argument's type and the result's. A variance's last place may vary, which counts as a change.
RARE_AGGREGATES = {
    "MEDIAN": ("MEDIAN({x}){clauses}", FLOAT, RATIO),
    "VAR_POP": ("ROUND(VAR_POP({x}){clauses} + 1e-9, 5)", FLOAT, RATIO),
    "STDDEV": ("ROUND(STDDEV({x}){clauses} + 1e-9, 5)", INTEGER, RATIO),
    "QUANTILE_DISC": ("QUANTILE_DISC({x}, 0.5){clauses}", INTEGER, INTEGER),
    "STRING_AGG": ("STRING_AGG({x}, '|' ORDER BY {x}){clauses}", TEXT, TEXT),
    "ANY_VALUE": ("ANY_VALUE({x} ORDER BY {x} DESC){clauses}", TEXT, TEXT),
    "ARG_MIN": ("ARG_MIN({x}, {x}){clauses}", INTEGER, INTEGER),
}


def in_python(name: str, listed: str | None) -> Any:
    """What SQLite lacks: the rare aggregates, and the common ones with DISTINCT in a frame."""
    values = sorted(value for value in literal_eval(f"[{listed or ''}]".replace("NULL", "None")) if value is not None)
    functions: dict[str, Callable[[], Any]] = {
        "MEDIAN": lambda: statistics.median(values), "QUANTILE_DISC": lambda: statistics.median_low(values),
        "VAR_POP": lambda: round(statistics.pvariance(values) + 1e-9, 5),
        "STDDEV": lambda: round(statistics.stdev(values) + 1e-9, 5) if len(values) > 1 else None,
        "STRING_AGG": lambda: "|".join(values), "ANY_VALUE": lambda: values[-1], "ARG_MIN": lambda: values[0],
        "MIN": lambda: values[0], "MAX": lambda: values[-1], "COUNT": lambda: len(set(values)),
        "SUM": lambda: sum(set(values)), "AVG": lambda: statistics.fmean(set(values))}
    return functions[name]() if values or name == "COUNT" else None


def filled(random: Random, form: str, scope: Scope, kind: str, depth: int) -> str:
    def part(match: re.Match[str]) -> str:
        if match[1] == "c":
            return condition(random, scope, depth - 1)
        return expression(random, scope, {"i": INTEGER, "f": FLOAT, "t": TEXT, "x": kind}[match[1]], depth - 1)
    return re.sub(r"\{(\w)\}", part, form)


def expression(random: Random, scope: Scope, kind: str, depth: int = 2) -> str:
    if depth <= 0 or random.random() < 0.6:
        return column(random, scope, kind) if random.random() < 0.85 else literal(random, kind)
    return filled(random, random.choice(FORMS[kind] + ANY_FORMS), scope, kind, depth)


def condition(random: Random, scope: Scope, depth: int = 2) -> str:
    chance = random.random()
    form = (random.choice(CONNECTIVES) if chance < 0.25 and depth > 0 else random.choice(TESTS) if chance < 0.5
            else f"({{x}} {random.choice(COMPARISONS)} {{x}})")
    return filled(random, form, scope, random.choice(KINDS), depth)


def aggregate(random: Random, scope: Scope, over: str = "") -> tuple[str, str]:
    """A call, and its type."""
    clauses = f" FILTER (WHERE {condition(random, scope, 1)})" * (random.random() < 0.15) + over
    name = random.choice(["COUNT", "COUNT", "SUM", "SUM", "MIN", "MAX", "AVG"])
    kind = random.choice([INTEGER, FLOAT] if name in ("SUM", "AVG") else KINDS)
    form, result = f"{name}({'DISTINCT ' * (random.random() < 0.2)}{{x}}){{clauses}}", RESULTS.get(name, kind)
    if name == "COUNT" and random.random() < 0.5:
        return f"COUNT(*){clauses}", INTEGER
    if random.random() < 0.15:
        name = random.choice(list(RARE_AGGREGATES))
        form, kind, result = RARE_AGGREGATES[name]
    argument = expression(random, scope, kind, 1)
    call = form.format(x=argument, clauses=clauses)
    # In a frame, SQLite has no DISTINCT, and some versions ignore the FILTER of MIN and MAX.
    if name in RARE_AGGREGATES or (over and ("DISTINCT" in form or (name in ("MIN", "MAX") and clauses != over))):
        call = either(call, f"in_python('{name}', group_concat(quote({argument})){clauses})")
    return call, result
