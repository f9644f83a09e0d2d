"""Hosts made of network namespaces. They and the launching host share a bridge that reaches nothing else."""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SUBNET = "10.77.0"
# It stands in for ssh. A host has a name of its own, and `$HIDDEN` is a folder that the last one cannot see.
AGENT = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
number=${{1##*.}}
shift
[ "$number" = {last} ] && [ -n "$HIDDEN" ] && hide="mount -t tmpfs none $HIDDEN;"
exec ip netns exec {prefix}-"$number" unshare --uts sh -c "hostname host$number; $hide $*"
"""


def ip(*words: str) -> str:
    return subprocess.run(["ip", *words], check=True, capture_output=True, text=True).stdout


@dataclass(frozen=True)
class Network:
    prefix: str
    count: int
    agent: Path

    def space(self, host: str) -> str:
        return f"{self.prefix}-{host.rpartition('.')[2]}"

    @property
    def launcher(self) -> str:
        return f"{SUBNET}.1"

    @property
    def hosts(self) -> list[str]:
        return [f"{SUBNET}.{number}" for number in range(2, self.count + 2)]

    @property
    def entrance(self) -> list[str]:
        """What comes before a command that is to run on the launching host."""
        return ["ip", "netns", "exec", self.space(self.launcher)]

    @property
    def environment(self) -> dict[str, str]:
        settings = {"plm_rsh_agent": str(self.agent), "pml": "ob1", "btl": "tcp,self",
                    "btl_tcp_if_include": f"{SUBNET}.0/24", "oob_tcp_if_include": f"{SUBNET}.0/24"}
        return {f"OMPI_MCA_{name}": value for name, value in settings.items()}

    def processes(self, host: str) -> dict[int, str]:
        found = {}
        for number in ip("netns", "pids", self.space(host)).split():
            with contextlib.suppress(OSError):
                found[int(number)] = Path(f"/proc/{number}/comm").read_text().strip()
        return found

    def all_processes(self) -> dict[int, str]:
        return {number: name for host in [self.launcher, *self.hosts] for number, name in self.processes(host).items()}

    def kill_rank(self, host: str) -> None:
        ranks = [number for number, name in self.processes(host).items() if name == "hirundo-worker"]
        os.kill(ranks[0], signal.SIGKILL)

    def cut(self, host: str) -> None:
        """The host is not told: its link stays up, and leads nowhere."""
        ip("-n", self.space(self.launcher), "link", "set", f"to{host.rpartition('.')[2]}", "nomaster")

    def bytes_sent(self) -> int:
        """By all hosts, as their links count them."""
        counter = "/sys/class/net/{}/statistics/tx_bytes"
        links = [(self.launcher, "bridge"), *((host, "link") for host in self.hosts)]
        return sum(int(ip("netns", "exec", self.space(host), "cat", counter.format(link))) for host, link in links)


def obstacle() -> str | None:
    """Why no namespaces can be made here, if they cannot."""
    if not shutil.which("ip"):
        return "network namespaces need iproute2"
    name = f"hirundo-{os.getpid()}-trial"
    made = subprocess.run(["ip", "netns", "add", name], capture_output=True, text=True)
    if made.returncode != 0:
        return f"cannot make a network namespace: {made.stderr.strip()}"
    ip("netns", "delete", name)
    return None


def connect(network: Network) -> None:
    hub = network.space(network.launcher)
    ip("-n", hub, "link", "add", "name", "bridge", "type", "bridge")
    ip("-n", hub, "address", "add", f"{network.launcher}/24", "dev", "bridge")
    ip("-n", hub, "link", "set", "dev", "bridge", "up")
    for host in network.hosts:
        space, port = network.space(host), f"to{host.rpartition('.')[2]}"
        ip("-n", hub, "link", "add", "name", port, "type", "veth", "peer", "name", "link", "netns", space)
        ip("-n", hub, "link", "set", "dev", port, "master", "bridge", "up")
        ip("-n", space, "address", "add", f"{host}/24", "dev", "link")
        ip("-n", space, "link", "set", "dev", "link", "up")


def remove(network: Network, host: str) -> None:
    for number in network.processes(host):
        with contextlib.suppress(ProcessLookupError):
            os.kill(number, signal.SIGKILL)
    ip("netns", "delete", network.space(host))


@contextlib.contextmanager
def network_of(count: int, folder: Path) -> Iterator[Network]:
    network = Network(f"hirundo-{os.getpid()}", count, folder / "agent")
    network.agent.write_text(AGENT.format(prefix=network.prefix, last=count + 1))
    network.agent.chmod(0o755)
    with contextlib.ExitStack() as stack:
        for host in [network.launcher, *network.hosts]:
            ip("netns", "add", network.space(host))
            stack.callback(remove, network, host)
            ip("-n", network.space(host), "link", "set", "dev", "lo", "up")
        connect(network)
        yield network
