"""Tiny programs that race, or may deadlock, on so few rows that `explore` can try every schedule."""

from random import Random

HEAD = """river 1;
type N = {n: i64};
operator Set(rows: N) -> ($v: i64) { on rows(row) { $v = row.n; } }
operator Mix(rows: N, $v: i64) -> (out: N, $v) { on rows(row) { $v = $v * 2 + row.n; emit out <- {n: $v}; } }
operator Use(rows: N, $v: i64) -> (out: N) { on rows(row) { if row.n != $v { emit out <- {n: row.n * 10 + $v}; } } }
operator Split(rows: N, $v: i64) -> (out: N) { on rows(row) { emit out <- {n: 60 / (row.n - $v)}; } }
operator Last(rows: N, $v: i64) -> (out: N) { on rows(row) { } on end { emit out <- {n: $v}; } }
operator Odd(rows: N) -> (out: N) { on rows(row) { if row.n % 2 == 1 { emit out <- row; } } }
operator Stop(rows: N) -> (out: N) { on rows(row) { emit out <- row; if row.n % 4 == 3 { halt; } } }
operator Shrink(rows: N) -> (out: N) { on rows(row) { if row.n > 2 { emit out <- {n: row.n % 3}; } } }
operator Add(rows: N peek 1 pop 1, back: N peek 1 pop 1) -> (out: N push 1) {
    on work { emit out <- {n: pop(rows).n + pop(back).n}; }
}
operator Keep(rows: N) -> (out: N) {
    on start { emit out <- {n: 1}; }
    on rows(row) { if row.n % 3 != 0 { emit out <- row; } }
}
var $a: i64; var $b: i64 = 2;"""


def race_program_files(random: Random) -> dict[str, str]:
    """The text of p.river and of its inputs."""
    queues, lines = ["x", "y"], [HEAD]
    files = {f"{name}.csv": "".join(f"{random.randint(1, 6)}\n" for _ in range(random.randint(1, 3)))
             for name in queues}
    lines += [f'input {name}: N with (path = "{name}.csv");' for name in queues]
    for i in range(random.randint(2, 4)):
        one, two = random.sample(queues, 2)
        out, variable = f"q{i}", random.choice(["$a", "$a", "$b"])
        loop, order = f"queue back{i}: N;", random.choice(["arrival", "arrival", "row"])
        lines.append(random.choice([
            f"({out}, {variable}) <- Mix({one}, {variable});",
            f"({variable}) <- Set({two}); ({out}) <- {random.choice(['Use', 'Split', 'Last'])}({one}, {variable});",
            f"({out}) <- merge({one}, {two}) by {order};",
            f"({out}) <- {random.choice(['Odd', 'Odd', 'Stop'])}({one});",
            f"{loop} ({out}) <- merge({one}, back{i}) by {order}; (back{i}) <- Shrink({out});",
            f"{loop} ({out}) <- Add({one}, back{i}); (back{i}) <- Keep({out});"]))
        queues.append(out)
    lines += [f'output {name} with (path = "out_{name}.csv");' for name in queues[2:]]
    return {"p.river": "\n".join([*lines, ""]), **files}
