#!/usr/bin/env python3
"""Runs program tests: each case on the reference engine and under several native plans.

A case is a file NAME.case: a line of description, optional settings, then sections headed `-- name --`.

    exit: N            the script's expected status (0 if left out)
    stderr: REGEX      must be found on stderr; may be repeated
    plans: NAME ...    run under these plans only
    guards: REASON     its output is wrong without the safety check that gives this reason (see mutation.py)

`-- run --` is a bash script that calls `hirundo`, and `-- stdout --` is what it must print. Every other section is a
file in the script's folder. $EXAMPLES is the examples folder. Each program in a case that `check` accepts must also
lower to River that lowers to the same text.
"""

import argparse
import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from difflib import unified_diff
from itertools import islice
from pathlib import Path

TESTS = Path(__file__).resolve().parent
PLANS = {
    "reference": "--engine reference",
    "as-written": "-O0",
    "default": "--threads 2",
    "serial": "--threads 1 --batch 1",
    "shredded": "--threads 4 --batch 3 --block-bytes 7",
    "ranks": "--ranks 2",
}
DEFAULT_PLANS = "reference,as-written,default,serial,shredded"
PROGRAM_SUFFIXES = (".dps", ".river", ".sql", ".cql", ".str", ".szl")
# UBSan beside ASan ignores log_path, so its reports are looked for on stderr too.
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|FATAL): \w+Sanitizer|:\d+:\d+: runtime error: ")


class Failure(Exception):
    """Why a case did not pass."""


@dataclass
class Case:
    status: int = 0
    patterns: list[str] = field(default_factory=list)
    plans: list[str] = field(default_factory=lambda: list(PLANS))
    guards: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    stdout: str = ""


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


def decode(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def read_case(path: Path) -> Case:
    head, *rest = re.split(r"^-- (\S+) --\n", decode(path.read_bytes()), flags=re.MULTILINE)
    case = Case(files=dict(zip(rest[::2], rest[1::2])))
    if len(case.files) * 2 != len(rest) or not {"run", "stdout"} <= case.files.keys():
        raise Failure("a case needs a `run` and a `stdout` section, and no section twice")
    case.stdout = case.files.pop("stdout")
    for line in filter(None, head.splitlines()[1:]):
        key, _, value = line.partition(": ")
        if key == "exit" and value.isdigit():
            case.status = int(value)
        elif key == "stderr":
            case.patterns.append(value)
        elif key == "guards" and value:
            case.guards.append(value)
        elif key == "plans" and value.split() and set(value.split()) <= PLANS.keys():
            case.plans = value.split()
        else:
            raise Failure(f"cannot understand the setting `{line}`")
    return case


def compare(expected: str, actual: str, what: str) -> None:
    if expected != actual:
        lines = unified_diff(expected.split("\n"), actual.split("\n"), "expected", "actual", n=1, lineterm="")
        raise Failure("\n".join([what, *islice(lines, 30)]))


@dataclass
class Runner:
    hirundo: Path
    cache: str
    plans: list[str]
    seconds: float
    lowers: bool

    @contextlib.contextmanager
    def workspace(self, case: Case, options: str) -> Iterator[Path]:
        """A folder with the case's files in work/, and in bin/ a `hirundo` that adds the options to any run."""
        with tempfile.TemporaryDirectory(prefix="hirundo-case-") as name:
            root = Path(name)
            real = shlex.quote(str(self.hirundo))
            wrapper = f'#!/bin/sh\ncase $1 in run | sql) exec {real} "$@" {options};; esac\nexec {real} "$@"\n'
            files = {"bin/hirundo": wrapper} | {f"work/{path}": text for path, text in case.files.items()}
            for path, text in files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(encode(text))
            (root / "bin/hirundo").chmod(0o755)
            yield root

    def environment(self, root: Path) -> dict[str, str]:
        logs = {
            name: f"{os.environ.get(name, '')}:log_path={root}/sanitizer"
            for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
        }
        return dict(os.environ) | logs | {
            "PATH": f"{root}/bin:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "EXAMPLES": str(TESTS.parent / "examples"),
            "XDG_CACHE_HOME": self.cache,
            "XDG_STATE_HOME": str(root / "state"),
        }

    def execute(self, root: Path, *command: str) -> Outcome:
        """Runs the command in a process group of its own, and leaves none of that group behind."""
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            process = subprocess.Popen(command, cwd=root / "work", env=self.environment(root), start_new_session=True,
                                       stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
            try:
                process.wait(self.seconds)
            except subprocess.TimeoutExpired:
                raise Failure(f"still running after {self.seconds:g} s") from None
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            stdout.seek(0)
            stderr.seek(0)
            outcome = Outcome(process.returncode, decode(stdout.read()), decode(stderr.read()))
        reports = outcome.stderr + "".join(decode(log.read_bytes()) for log in root.glob("sanitizer.*"))
        if SANITIZER_REPORT.search(reports):
            raise Failure(f"a sanitizer reported:\n{reports[:6000]}")
        return outcome

    def check_plan(self, case: Case, plan: str) -> None:
        with self.workspace(case, PLANS[plan]) as root:
            outcome = self.execute(root, "bash", "-eo", "pipefail", "run")
        if outcome.status != case.status:
            raise Failure(f"exit status {outcome.status}, not {case.status}\n{outcome.stderr[-2000:]}")
        for pattern in case.patterns:
            if not re.search(pattern, outcome.stderr):
                raise Failure(f"stderr lacks /{pattern}/\n{outcome.stderr[-2000:]}")
        compare(case.stdout, outcome.stdout, "stdout differs")

    def lower(self, root: Path, program: str) -> str:
        outcome = self.execute(root, str(self.hirundo), "lower", program)
        if outcome.status != 0:
            raise Failure(f"cannot lower {program}\n{outcome.stderr[-2000:]}")
        return outcome.stdout

    def check_lowering(self, case: Case, program: str) -> None:
        with self.workspace(case, "") as root:
            status = self.execute(root, str(self.hirundo), "check", program).status
            if status not in (0, 2):
                raise Failure(f"`check` ended with status {status}")
            if status == 0:
                river = self.lower(root, program)
                (root / "work" / f"{program}.river").write_bytes(encode(river))
                compare(river, self.lower(root, f"{program}.river"), "its River does not lower to the same text")

    def judge(self, path: Path) -> str | None:
        """Gives "" for a pass, None if the case has none of the chosen plans, and else what went wrong."""
        stage = "reading"
        try:
            case = read_case(path)
            choices = ([plan for plan in choice.split("/") if plan in case.plans] for choice in self.plans)
            plans = [choice[0] for choice in choices if choice]
            if not plans:
                return None
            for stage in plans:
                self.check_plan(case, stage)
            for stage in case.files:
                if self.lowers and stage.endswith(PROGRAM_SUFFIXES):
                    self.check_lowering(case, stage)
        except (Failure, OSError, re.error) as failure:
            return f"{stage}: {failure}"
        return ""


def find_cases(place: Path) -> list[Path]:
    if not place.exists():
        place = TESTS / "programs" / place
    return sorted(place.rglob("*.case")) if place.is_dir() else [place]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("places", nargs="*", type=Path, default=[TESTS / "programs"], metavar="FOLDER-OR-CASE")
    parser.add_argument("--hirundo", type=Path, default=TESTS.parent / "build/hirundo", help="the program to test")
    parser.add_argument("--plans", default=DEFAULT_PLANS,
                        help="the plans to use, with commas; A/B is B for a case that lacks A (%(default)s)")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="cases to run at once")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each script (%(default)s)")
    parser.add_argument("--cache", type=Path, help="keep compiled code here, not in a temporary folder")
    parser.add_argument("--no-lowering", action="store_true", help="do not check that programs lower and read back")
    arguments = parser.parse_args()
    arguments.plans = arguments.plans.replace(",", " ").split()
    if unknown := set("/".join(arguments.plans).split("/")) - PLANS.keys():
        parser.error(f"there is no plan {', '.join(sorted(unknown))}")
    if not os.access(arguments.hirundo, os.X_OK):
        parser.error(f"there is no program at {arguments.hirundo}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    cases = [case for place in arguments.places for case in find_cases(place)]
    passed = failed = 0
    with tempfile.TemporaryDirectory(prefix="hirundo-cache-") as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        cache = str(arguments.cache.resolve()) if arguments.cache else scratch
        lowering = not arguments.no_lowering
        runner = Runner(arguments.hirundo.resolve(), cache, arguments.plans, arguments.timeout, lowering)
        for case, verdict in zip(cases, pool.map(runner.judge, cases)):
            passed += verdict == ""
            if verdict:
                failed += 1
                report = f"FAIL {os.path.relpath(case)}: {verdict.rstrip()}".replace("\n", "\n    ")
                print(encode(report).decode(errors="backslashreplace"), flush=True)
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
