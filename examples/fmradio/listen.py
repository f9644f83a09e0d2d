#!/usr/bin/env python3
"""Turns the radio's raw floats, on stdin, into a WAV file or a plot on the terminal."""

import argparse
import array
import sys
import wave
from collections.abc import Sequence

SAMPLES_PER_SECOND = 8000
COLUMNS, ROWS = 100, 15


def clip(sample: float) -> float:
    return max(-1.0, min(1.0, sample))


def write_wav(samples: Sequence[float], path: str) -> None:
    with wave.open(path, "wb") as out:
        out.setparams((1, 2, SAMPLES_PER_SECOND, 0, "NONE", ""))
        out.writeframes(array.array("h", (round(clip(sample) * 32767) for sample in samples)).tobytes())


def plot(samples: Sequence[float]) -> None:
    """Each column spans the least to the greatest of its samples."""
    rows = [round((1 - clip(sample)) / 2 * (ROWS - 1)) for sample in samples]
    step = max(1, -(-len(rows) // COLUMNS))
    columns = [rows[start:start + step] for start in range(0, len(rows), step)]
    for row in range(ROWS):
        print("".join("#" if min(column) <= row <= max(column) else " " for column in columns).rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("wav", nargs="?", help="the file to write")
    choice.add_argument("--plot", action="store_true", help="draw the wave instead")
    arguments = parser.parse_args()
    samples = array.array("f", sys.stdin.buffer.read())
    if arguments.plot:
        plot(samples)
    else:
        write_wav(samples, arguments.wav)


if __name__ == "__main__":
    main()
