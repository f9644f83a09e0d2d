"""A real nats-server, and just enough of its protocol to fill and read streams without hirundo."""

import base64
import json
import shutil
import socket
import subprocess
from pathlib import Path
from typing import Any

from rig import LOOPBACK, PATIENCE, await_that


class NatsServer:
    def __init__(self, folder: Path, port: int, *options: str) -> None:
        self.folder, self.port, self.options = folder, port, options
        self.place = f"{LOOPBACK}:{port}"
        self.start()

    def start(self) -> None:
        program = shutil.which("nats-server") or "/usr/sbin/nats-server"
        log = self.folder / f"nats-{self.port}.log"
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [program, "-a", LOOPBACK, "-p", str(self.port), "-js", "-sd", f"store-{self.port}", *self.options],
                cwd=self.folder, stderr=file)
        try:
            await_that(lambda: "Server is ready" in log.read_text() or self.process.poll() is not None, log.read_text)
            assert self.process.poll() is None, log.read_text()
        except BaseException:
            self.kill()
            raise

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def ask(self, subject: str, *payloads: str) -> list[Any]:
        with socket.create_connection((LOOPBACK, self.port), PATIENCE) as link, link.makefile("rb") as lines:
            link.sendall(b'CONNECT {"verbose":false}\r\nSUB answers 1\r\n' + "".join(
                f"PUB {subject} answers {len(payload)}\r\n{payload}\r\n" for payload in payloads).encode())
            answers: list[Any] = []
            while len(answers) < len(payloads):
                line = lines.readline()
                assert line, "the server hung up"
                if line.startswith(b"MSG"):
                    answers.append(json.loads(lines.read(int(line.split()[-1]))))
        assert not any("error" in answer for answer in answers), answers
        return answers

    def create(self, stream: str, subject: str, **settings: object) -> None:
        self.ask(f"$JS.API.STREAM.CREATE.{stream}", json.dumps({"name": stream, "subjects": [subject], **settings}))

    def count(self, stream: str, what: str = "messages") -> int:
        return int(self.ask(f"$JS.API.STREAM.INFO.{stream}", "")[0]["state"][what])

    def messages(self, stream: str) -> list[str]:
        wanted = (json.dumps({"seq": number + 1}) for number in range(self.count(stream)))
        answers = self.ask(f"$JS.API.STREAM.MSG.GET.{stream}", *wanted)
        found = sorted((answer["message"]["seq"], answer["message"].get("data", "")) for answer in answers)
        return [base64.b64decode(data).decode() for _, data in found]
