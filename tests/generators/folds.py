"""Random folds, with their clauses."""

from collections.abc import Callable

from generators.code import Coder, Name
from generators.values import BOOL, DECIMALS, F64, I64, INTEGERS, NUMBERS, TEXT, U64, Type

PICKS = ["min", "max", "first", "last"]
SUMS = ["sum", "sum", "average", "wrapping_sum", "squared_deviations"]
TOTALS = ["collect", "collect", "collect", "distinct", "count_distinct", "histogram"]


class Folder:
    """Writes the folds of one aggregate. `trap` makes an expression fail for some rows."""

    def __init__(self, coder: Coder, row: Name, keys: list[str], trap: Callable[[str], str], may_fail: bool) -> None:
        self.coder, self.row, self.keys, self.trap, self.may_fail = coder, row, keys, trap, may_fail
        self.conditions = ["true", "row.n % 3 != 0", trap(coder.expression(BOOL, [row], 1))]

    def argument_type(self, kind: str) -> Type:
        coder = self.coder
        without = ["closure"] + ["map"] * (kind in ("min", "max", "histogram"))
        type = coder.held_type(coder.readable([self.row])[1:], *without)
        if kind == "squared_deviations" or (kind == "histogram" and type.parts and type.holds("float")):
            return F64
        if kind == "wrapping_sum" and type not in INTEGERS:
            return coder.random.choice(INTEGERS)
        if kind in SUMS and type not in NUMBERS:
            type = coder.random.choice(NUMBERS)
        return DECIMALS[0] if kind == "sum" and type in DECIMALS and not self.may_fail else type

    def argument(self, kind: str, type: Type) -> str:
        coder = self.coder
        if type == TEXT and "row.k" in self.keys and coder.chance(0.5):
            return "row.k"
        if type == F64 and coder.chance(0.3):
            return "(1e9 + (row.n * row.n % 101) as f64 / 7.0)"
        if type == U64 and coder.chance(0.3) and kind != "sum":
            return "hash({a: row.k, b: some(row.n % 5)})"
        argument = self.trap(coder.expression(type, [self.row], coder.random.choice([0, 0, 1])))
        return f"{argument} >> 20" if kind == "sum" and type in (I64, U64) and not self.may_fail else argument

    def result_type(self, kind: str, type: Type) -> Type:
        coder = self.coder
        if kind == "sum" and type in DECIMALS:
            return DECIMALS[1] if type == DECIMALS[1] else Type("decimal(38, 2)", "decimal")
        if kind == "histogram":
            return coder.list_of(coder.record({"value": type, "count": I64}))
        total = F64 if type not in INTEGERS else I64 if type.name[0] == "i" else U64
        results = {"sum": total, "average": F64, "count_distinct": I64}
        return coder.list_of(type) if kind in ("collect", "distinct") else results.get(kind, type)

    def ranking(self, argument: str, type: Type) -> str:
        coder = self.coder
        keys = [self.trap(coder.expression(coder.held_type([self.row], "map", "closure"), [self.row], 1))
                for _ in range(coder.random.randrange(3))]
        if not type.holds("map") and coder.chance(0.3):
            keys = [argument]
        order = ", ".join(key + coder.pick("", " descending") for key in keys)
        return f" order {order}" * bool(keys) + coder.pick("", " limit 1", " limit 3", " limit 20")

    def filtered(self, fold: str, type: Type, condition: str) -> tuple[str, Type]:
        if not condition:
            return fold, type
        return f"{fold} where {condition}", type if fold.startswith(("count", *TOTALS)) else self.coder.optional(type)

    def fold(self, may_be_empty: bool) -> tuple[str, Type]:
        coder = self.coder
        condition = coder.pick(*self.conditions) if may_be_empty or coder.chance(0.4) else ""
        if coder.chance(0.08):
            return self.filtered("count()", I64, condition)
        kind = coder.pick(*PICKS, *SUMS, *TOTALS)
        type = self.argument_type(kind)
        argument = self.argument(kind, type)
        distinct = "distinct " * (kind != "histogram" and coder.chance(0.3))
        fold, result = self.filtered(f"{kind}({distinct}{argument})", self.result_type(kind, type), condition)
        if kind == "histogram" and type in (I64, F64):
            fold += coder.pick("", " limit 2", " limit 5", " limit 40")
        return fold + (self.ranking(argument, type) if kind == "collect" else ""), result
