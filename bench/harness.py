"""What the benchmarks share: seeded data, and timed runs of whole processes."""

import hashlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Run:
    wall: float
    processor: float
    digest: str


def generator(source: str, scratch: Path) -> Path:
    built = scratch / source.replace("/", "-").removesuffix(".c")
    if not built.exists():
        subprocess.run([os.environ.get("CC", "cc"), "-O2", ROOT / source, "-o", built], check=True)
    return built


def data_for(name: str, rows: int, scratch: Path) -> list[Path]:
    """The name's stem is a kind of generate.c. Or it is "road", whose rows are minutes."""
    folder = scratch / f"{name}-{rows}"
    if not folder.exists():
        folder.mkdir()
        if name == "road":
            command = [str(generator("examples/linear-road/generate.c", scratch)), "1", str(rows), "1", "100"]
            subprocess.run(command, cwd=folder, check=True)
        else:
            with open(folder / name, "wb") as out:
                subprocess.run([generator("bench/generate.c", scratch), Path(name).stem, str(rows)], stdout=out,
                               check=True)
    return list(folder.iterdir())


def run_once(command: list[str], data: list[Path], scratch: Path, meanwhile: Callable[[], None] = lambda: None) -> Run:
    """In a folder of its own, so that all the files that it writes can be compared."""
    with tempfile.TemporaryDirectory(dir=scratch) as name:
        folder = Path(name)
        for file in data:
            (folder / file.name).symlink_to(file)
        with open(folder / "stdout", "wb") as out, open(scratch / "stderr", "wb") as errors:
            start = time.perf_counter()
            process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=errors)
            meanwhile()
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{' '.join(command)} failed: {(scratch / 'stderr').read_text()}")
        digest = hashlib.sha256()
        for file in sorted(folder.iterdir()):
            if not file.is_symlink():
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    return Run(wall, usage.ru_utime + usage.ru_stime, digest.hexdigest())
