#!/usr/bin/env python3
"""Tries the examples in the README and the manual, and follows their links.

Each page has a folder of its own, with a copy of examples/ in it. A fenced block is taken by its first word:

    sql, spade, streamit, sawzall, river    a program, which must pass `hirundo check`
    console    commands after "$ ", continued after "> ", each with what it must print. "..." stands for anything
    sh         commands that need more than is here; only their options are checked

A second word, as in ```csv rows.csv, names the file in which the block is saved.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXTENSIONS = {"sql": "sql", "spade": "dps", "streamit": "str", "sawzall": "szl", "river": "river"}
BLOCK = re.compile(r"^```(\w*) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run(command: str, folder: Path) -> subprocess.CompletedProcess[str]:
    """A `cd` holds for the commands after it."""
    script = f'cd "$(cat "$PLACE")"\n{command}\nstatus=$?\npwd >"$PLACE"\nexit $status'
    return subprocess.run(["bash", "-c", script], text=True, timeout=120, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          env=os.environ | {"PLACE": str(folder / "place"), "XDG_STATE_HOME": str(folder / "state")})


def check_session(text: str, folder: Path) -> Iterator[str]:
    for command, expected in re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = run(command.replace("\n> ", "\n"), folder).stdout
        pattern = ".*".join(map(re.escape, expected.replace("...\n", "...").split("...")))
        if not re.fullmatch(pattern, printed, re.DOTALL):
            yield f"{command}printed:\n{printed[:3000]}"


def check_options(text: str, folder: Path) -> Iterator[str]:
    for command, rest in re.findall(r"\bhirundo (\w+) ([^#|\n]*)", text):
        known = run(f"hirundo {command} --help", folder).stdout
        yield from (f"`{command}` has no {option}" for option in re.findall(r"(?<!\S)--[\w-]+", rest)
                    if f" {option} " not in known)


def check_links(page: Path) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if target.is_file() and anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        if not target.exists() or (anchor and anchor not in anchors):
            yield f"the link to {path}#{anchor} leads nowhere"


def check_page(page: Path) -> list[str]:
    faults = list(check_links(page))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "place").write_text(scratch)
        shutil.copytree(ROOT / "examples", folder / "examples")
        for kind, name, text in BLOCK.findall(page.read_text()):
            name = name or (f"example.{EXTENSIONS[kind]}" if kind in EXTENSIONS else "")
            if name:
                Path((folder / "place").read_text().strip(), name).write_text(text)
            variables = " ".join(f"{variable}=example" for variable in re.findall(r"\$\{(\w+)\}", text))
            if kind in EXTENSIONS and (checked := run(f"{variables} hirundo check {name}", folder)).returncode != 0:
                faults.append(checked.stdout)
            faults += check_session(text, folder) if kind == "console" else []
            faults += check_options(text, folder) if kind == "sh" else []
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", nargs="*", type=Path, default=[ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
    parser.add_argument("--hirundo", type=Path, default=ROOT / "build/hirundo")
    arguments = parser.parse_args()
    failed = 0
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        os.environ.update(XDG_CACHE_HOME=cache, PATH=f"{arguments.hirundo.resolve().parent}:{os.environ['PATH']}")
        for page, faults in zip(arguments.pages, pool.map(check_page, arguments.pages)):
            failed += bool(faults)
            print("".join(f"FAIL {page.name}: {fault}\n" for fault in faults), end="")
    print(f"{len(arguments.pages) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
