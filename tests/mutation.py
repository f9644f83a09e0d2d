#!/usr/bin/env python3
"""Shows that the tests have teeth: with each safety check skipped in turn, some program gives a wrong result.

A check is a `return "reason";` in a function named *_obstacle, or a call of `obstruct`, in the folders that analyse and
rewrite programs. The product has no way to skip one. This script builds a copy of the tree in which an environment
variable picks a check to skip, and in which rewritten graphs go unverified. It then tries the cases that name the
check's reason on a `guards:` line. Only their `run` and `sql` commands skip it, so a changed remark counts for nothing.
A check for which no wrong result is known stands in cautious_checks.txt, with the reason why.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from comparison import BROKEN
from run_programs import TESTS, Case, Failure, Runner, find_cases, read_case

ROOT = TESTS.parent
FOLDERS = ["analysis", "rewrite", "codegen"]
STRING = r'"(?:[^"\\]|\\.)*"'
REST = rf"(?:{STRING}|[^\";])*;"
FUNCTION = re.compile(r"^(?:static )?const char \*\w+_obstacle\([^;{]*\{(?:.*\}$|(?s:.*?)^\}$)", re.MULTILINE)
RETURN = re.compile(rf'\breturn (?:arena_format\([^";]*)?(?P<reason>{STRING}){REST}')
OBSTRUCT = re.compile(rf'(?<!void )\bobstruct\([^";]*(?P<reason>{STRING}){REST}')
VARIABLE = "HIRUNDO_MUTANT"
PLAN_ORDER = ["default", "shredded", "serial", "as-written"]


@dataclass
class Check:
    number: int
    place: str
    reason: str

    def is_named(self, prefixes: list[str]) -> bool:
        return self.reason.startswith(tuple(prefixes))


def mutated(path: Path, checks: list[Check]) -> str:
    """The file's text with a switch around each of its checks, which are added to the list."""
    def switch(statement: re.Match[str]) -> str:
        checks.append(Check(len(checks) + 1, str(path.relative_to(ROOT / "src")), statement["reason"][1:-1]))
        holds = f'!getenv("{VARIABLE}") || atoi(getenv("{VARIABLE}")) != {len(checks)}'
        return f"do {{ if ({holds}) {statement[0]} }} while (0);"

    text = original = path.read_text()
    if path.parent.name in FOLDERS:
        text = OBSTRUCT.sub(switch, text)
        text = FUNCTION.sub(lambda function: RETURN.sub(switch, function[0])[:-1] + "return NULL; }", text)
        text = re.sub(r"river_verify\([^()]*\)", rf'(getenv("{VARIABLE}") || \g<0>)', text)
    return text if text == original else "#include <stdlib.h>\n" + text


def build_mutant(folder: Path) -> list[Check]:
    """A folder that was used before is only brought up to date."""
    checks: list[Check] = []
    sources = sorted(path for name in ("src", "include", "cmake", "bench") for path in (ROOT / name).rglob("*")
                     if path.is_file() and (name != "bench" or path.suffix in (".c", ".cpp")))
    copies = {folder / path.relative_to(ROOT):
              mutated(path, checks).encode() if path.suffix == ".c" else path.read_bytes()
              for path in [ROOT / "CMakeLists.txt", *sources]}
    for stale in {path for path in (folder / "src").rglob("*") if path.is_file()} - copies.keys():
        stale.unlink()
    for path, data in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists() or path.read_bytes() != data:
            path.write_bytes(data)
    for command in (["-GNinja", "-Bbuild", "-DCMAKE_BUILD_TYPE=None"], ["--build", "build", "--target", "hirundo"]):
        done = subprocess.run(["cmake", *command], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"cannot build the mutant:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return checks


@dataclass
class Trial:
    folder: Path
    cache: str

    def harm(self, number: int, case: Case, plan: str, seconds: float) -> str | None:
        """What goes wrong with that check skipped, or None. Check 0 is none."""
        real, log = (shlex.quote(str(self.folder / name)) for name in ("build/hirundo", "errors"))
        launcher = self.folder / "launcher"
        launcher.write_text(f'#!/bin/bash\ncase $1 in run | sql) ;; *) exec {real} "$@";; esac\n'
                            f'errors=$(mktemp {log}.XXXXXX)\n{VARIABLE}={number} {real} "$@" 2> "$errors"\nstatus=$?\n'
                            f'tee -a {log} < "$errors" >&2\nrm "$errors"\n'
                            f'((status < 128)) || echo crashed >> {log}\nexit $status\n')
        launcher.chmod(0o755)
        (self.folder / "errors").write_text("")
        try:
            Runner(launcher, self.cache, [plan], seconds, lowers=False).check_plan(case, plan)
            return None
        except Failure as failure:
            errors = (self.folder / "errors").read_text(errors="replace")
            if BROKEN.search(errors):
                return "no valid code"
            return "crash" if "crashed\n" in errors else "hang" if "still running" in str(failure) else "wrong result"


def native_plans(case: Case) -> list[str]:
    return [plan for plan in PLAN_ORDER if plan in case.plans] or case.plans


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, default=ROOT / "build-mutant", help="where to build the copy")
    parser.add_argument("--only", default="", metavar="REGEX", help="only checks with this in their file or reason")
    arguments = parser.parse_args()
    every = build_mutant(arguments.folder.resolve())
    cases = {path: case for path in find_cases(TESTS / "programs") if (case := read_case(path)).guards}
    lines = (TESTS / "cautious_checks.txt").read_text().splitlines()
    cautious = [line.partition(" | ")[0] for line in lines if line and not line.startswith("#")]
    faults = [f"no check has the reason `{prefix}`"
              for prefix in [*cautious, *(guard for case in cases.values() for guard in case.guards)]
              if not any(check.is_named([prefix]) for check in every)]
    verdicts = Counter[str]()
    patience: dict[tuple[Path, str], float] = {}  # In seconds; zero if the case fails with no check skipped.
    print("| File | Check | Without it | Case |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="hirundo-cache-") as cache:
        trial = Trial(arguments.folder.resolve(), cache)
        for check in (check for check in every if re.search(arguments.only, f"{check.place} {check.reason}")):
            verdict, killer = "cautious" if check.is_named(cautious) else "SURVIVED", ""
            for path, plan in ((path, plan) for path, case in cases.items() if check.is_named(case.guards)
                               for plan in native_plans(case)):
                if (path, plan) not in patience:
                    started, sound = time.monotonic(), not trial.harm(0, cases[path], plan, 300)
                    patience[path, plan] = sound * (5 + 3 * (time.monotonic() - started))
                if patience[path, plan] and (harm := trial.harm(check.number, cases[path], plan, patience[path, plan])):
                    verdict, killer = harm, os.path.relpath(path, TESTS / "programs")
                    break
            verdicts[verdict] += 1
            print(f"| {check.place} | {check.reason} | {verdict} | {killer} |", flush=True)
    faults += [f"{path} fails under {plan} as it is" for path, plan in patience if not patience[path, plan]]
    print("", *faults, f"{verdicts.total()} checks: " + ", ".join(f"{n} {verdict}" for verdict, n in verdicts.items()),
          sep="\n")
    return 1 if faults or verdicts["SURVIVED"] or not verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
