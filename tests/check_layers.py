#!/usr/bin/env python3
"""Checks that each folder of src/ includes only itself and the folders before it, and the command only hirundo.h."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["support", "runtime", "io", "il", "reference", "frontend", "analysis", "plan", "rewrite", "codegen",
          "cluster", "job", "tune", "api", "cli"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]')


def obstacle(folder: str, source: Path, header: str) -> str | None:
    """Why a source in this folder may not include the header, if it may not."""
    found = [path.resolve() for base in (source.parent, ROOT / "src", ROOT / "include")
             if (path := base / header).is_file()]
    if not found:
        return None
    if found[0] == ROOT / "include/hirundo.h":
        return None if folder in ("api", "cli") else "only api/ and cli/ may see the public API"
    if not found[0].is_relative_to(ROOT / "src"):
        return "cli/ stands on hirundo.h alone" if folder == "cli" else None
    owner = found[0].relative_to(ROOT / "src").parts[0]
    if folder == "cli":
        return None if owner == "cli" else "cli/ stands on hirundo.h alone"
    return None if owner in LAYERS[:LAYERS.index(folder) + 1] else f"{owner}/ does not come before {folder}/"


def faults(source: Path) -> Iterator[str]:
    name = source.relative_to(ROOT)
    folder = name.parts[1]
    if folder not in LAYERS:
        yield f"{name}: its folder has no place in the order of {Path(__file__).name}"
        return
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if (match := INCLUDE.match(line)) and (why := obstacle(folder, source, match[1])):
            yield f"{name}:{number}: may not include {match[1]}: {why}"


def main() -> int:
    sources = sorted(path for path in (ROOT / "src").rglob("*") if path.suffix in (".c", ".h", ".cpp", ".def"))
    found = [fault for source in sources for fault in faults(source)]
    print(*found, f"{len(sources)} files, {len(found)} faults", sep="\n")
    return 0 if sources and not found else 1


if __name__ == "__main__":
    sys.exit(main())
