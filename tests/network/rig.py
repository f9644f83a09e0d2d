"""Runs hirundo against servers that a test starts on loopback. Nothing here sleeps for luck: it waits for a sign."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

LOOPBACK = "127.0.0.1"
PATIENCE = 120  # Seconds, after which a test has hung.
REFERENCE = ("--engine", "reference")
NATIVE = ("--threads", "2")
SANITIZER_REPORT = re.compile(r"\w+Sanitizer|: runtime error: ")


def await_that(condition: Callable[[], object], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {describe()}")
        time.sleep(0.01)


def numbers(first: int, last: int) -> str:
    return "".join(f"{number}\n" for number in range(first, last + 1))


class Job:
    """A run of hirundo, with its output in files."""

    def __init__(self, folder: Path, arguments: tuple[str, ...], environment: dict[str, str],
                 entrance: tuple[str, ...] = ()) -> None:
        self.files = Path(tempfile.mkdtemp(dir=folder))
        with (self.files / "out").open("w") as out, (self.files / "err").open("w") as err:
            self.process = subprocess.Popen([*entrance, os.environ["HIRUNDO"], *arguments], cwd=folder, stdout=out,
                                            stdin=subprocess.PIPE, stderr=err, env=os.environ | environment)

    @property
    def out(self) -> str:
        return (self.files / "out").read_text()

    @property
    def err(self) -> str:
        return (self.files / "err").read_text()

    def await_that(self, condition: Callable[[], object], what: str) -> None:
        def describe() -> str:
            return f"{what}\nstdout: {self.out[-500:]}\nstderr: {self.err[-3000:]}"

        await_that(lambda: self.process.poll() is not None or condition(), describe)
        assert self.process.poll() is None or condition(), f"the run ended before {describe()}"

    def await_out(self, text: str) -> None:
        self.await_that(lambda: text in self.out, f"{text!r} on stdout")

    def await_err(self, text: str) -> None:
        self.await_that(lambda: text in self.err, f"{text!r} on stderr")

    def owns(self, protocol: str, port: int) -> bool:
        """Whether it has a socket on that port of loopback, and of no other interface."""
        rows = (line.split() for line in Path(f"/proc/net/{protocol}").read_text().splitlines())
        sockets = {f"socket:[{row[9]}]" for row in rows if row[1] == f"0100007F:{port:04X}"}
        try:
            return any(os.readlink(entry) in sockets for entry in Path(f"/proc/{self.process.pid}/fd").iterdir())
        except OSError:
            return False

    def await_port(self, protocol: str, port: int) -> None:
        self.await_that(lambda: self.owns(protocol, port), f"a socket on port {port}")

    def give(self, text: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(text.encode())
        self.process.stdin.flush()

    def end_input(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    def finish(self, status: int = 0) -> "Job":
        self.end_input()
        self.process.wait(PATIENCE)
        assert self.process.returncode == status, f"status {self.process.returncode}, not {status}\n{self.err}"
        assert not SANITIZER_REPORT.search(self.err), self.err
        return self

    def interrupt(self, status: int = 0) -> "Job":
        self.process.send_signal(signal.SIGINT)
        return self.finish(status)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.end_input()


def reserve_port() -> socket.socket:
    """While this is open the system gives its port to nobody, but a server that is told the number can listen there."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((LOOPBACK, 0))
    holder.settimeout(PATIENCE)
    return holder


class Rig(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def port(self) -> int:
        return int(self.enterContext(reserve_port()).getsockname()[1])

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def start(self, *arguments: str, **environment: str) -> Job:
        job = Job(self.folder, arguments, environment)
        self.addCleanup(job.kill)
        return job

    def copy(self, source: str, *options: str, engine: tuple[str, ...] = REFERENCE, **environment: str) -> Job:
        """Starts a job that passes on a column of numbers, from the input s to the output t."""
        program = ("CREATE STREAM s (n BIGINT); CREATE STREAM t (n BIGINT) WITH (header = false);"
                   "INSERT INTO t SELECT n FROM s")
        return self.start("sql", program, "-i", f"s={source}", *options, *engine, **environment)

    def refusal(self, source: str, *options: str, **environment: str) -> str:
        return self.copy(source, *options, engine=REFERENCE, **environment).finish(1).err
