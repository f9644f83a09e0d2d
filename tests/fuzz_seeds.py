#!/usr/bin/env python3
"""Writes the seeds of each fuzz target into FOLDER/TARGET, from the tests, the examples and past findings.

    fuzz_seeds.py FOLDER
"""

import gzip
import hashlib
import shutil
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from run_programs import PROGRAM_SUFFIXES, TESTS, encode, find_cases, read_case

SEED_BYTES_MAX = 16384
DATA_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json", ".txt")
TABLE = ('Stock,,\nname,price,id,at,ok,sum,place,counts\n'
         '"a,b","1.234,5",7,31/01/2024 9:30 PM,yes,(1.50),"{""tags"":[""x""]}","{""k"":1}"\n,,,,,,,\nTotal,,7,,,,,\n')
ARRAY = '[{"name": "a\\u00e9", "id": 1, "place": {"tags": ["x"]}},\n {"id": 2, "at": "4 Mar 2024", "counts": {}}]'
# A frame with one block that is stored as it is.
ZSTD = b"\x28\xb5\x2f\xfd\x20\x04\x21\x00\x00a,1\n"
CHECKPOINT_HEAD_BYTES, CHECKPOINT_SEAL_BYTES = 20, 8


def named_files() -> Iterator[tuple[str, bytes]]:
    for case in find_cases(TESTS / "programs"):
        for name, text in read_case(case).files.items():
            yield Path(name).suffix, encode(text)
    for folder in (TESTS.parent / "examples", TESTS / "checkpoints"):
        for path in sorted(folder.rglob("*.*")):
            yield path.suffix, path.read_bytes()


def seeds() -> Iterator[tuple[str, bytes]]:
    for suffix, contents in named_files():
        if suffix in PROGRAM_SUFFIXES:
            yield suffix[1:].replace("cql", "sql"), contents
        elif suffix in DATA_SUFFIXES:
            yield "data", bytes([len(contents) % 4, 0, 0]) + contents[:1024]
    for path in sorted(TESTS.glob("checkpoints/*/saved/checkpoint-*")):
        yield "checkpoint", path.read_bytes()[CHECKPOINT_HEAD_BYTES:-CHECKPOINT_SEAL_BYTES]
    for text in (TABLE, TABLE.replace("\n", "\r"), ARRAY):
        for contents in (text.encode(), text.encode("utf-16"), gzip.compress(text.encode(), mtime=0) * 2):
            yield "data", b"\x07\x00\x00" + contents
    yield "data", b"\x01\x00\x00" + ZSTD * 2
    for files in (1, 2):
        for filtered in (b"\0", b"\1"):
            yield "position", filtered + b"files 1\n" + (b"/proc\0" + struct.pack("<9Q", 1, 1, 15, *[0] * 6)) * files
    for path in sorted((TESTS / "fuzz/found").glob("*/*")):
        yield path.parent.name, path.read_bytes()


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    found = [(target, seed) for target, seed in seeds() if len(seed) <= SEED_BYTES_MAX]
    for target in {target for target, _ in found}:
        shutil.rmtree(Path(sys.argv[1], target), ignore_errors=True)
        Path(sys.argv[1], target).mkdir(parents=True)
    for target, seed in found:
        Path(sys.argv[1], target, hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)


if __name__ == "__main__":
    main()
