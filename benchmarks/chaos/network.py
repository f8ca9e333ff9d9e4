"""Machines as network namespaces on one switch, and the links between them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

_ISOLATED = "CHAOS_IS_ISOLATED"
_SUBNET = "10.77.0"
_numbers = count(2)

# Queueing disciplines. A cut link drops packets without a word, which is the hardest to notice.
CUT = "pfifo limit 0"
SLOW = "tbf rate 200kbit burst 4k latency 2s"


def isolate() -> None:
    """Go on in namespaces of our own, so that no link or mount of the machine is touched."""
    if _ISOLATED not in os.environ:
        command = ["unshare", "--net", "--mount", *sys.orig_argv]
        os.execvpe("unshare", command, os.environ | {_ISOLATED: "1"})
    os.makedirs("/run/netns", exist_ok=True)  # noqa: PTH103
    _run(
        "mount -t tmpfs tmpfs /run/netns",
        "ip link set lo up",
        "ip link add name switch type bridge",
        f"ip address add {_SUBNET}.1/24 dev switch",
        "ip link set switch up",
    )


@dataclass(frozen=True)
class Machine:
    name: str
    address: str

    @classmethod
    def plugged_in(cls) -> "Machine":
        number = next(_numbers)
        name, address = f"machine{number}", f"{_SUBNET}.{number}"
        _run(
            f"ip netns add {name}",
            f"ip link add name {name} type veth peer name eth0 netns {name}",
            f"ip link set {name} master switch up",
            f"ip -netns {name} address add {address}/24 dev eth0",
            f"ip -netns {name} link set eth0 up",
            f"ip -netns {name} link set lo up",
        )
        return cls(name, address)

    @property
    def launcher(self) -> list[str]:
        """What goes before a command that is to run here."""
        return ["nsenter", f"--net=/run/netns/{self.name}"]

    @contextmanager
    def linked_by(self, discipline: str) -> Iterator[None]:
        ends = [("tc", self.name), (f"tc -netns {self.name}", "eth0")]
        _run(*(f"{tc} qdisc add dev {device} root {discipline}" for tc, device in ends))
        try:
            yield
        finally:
            _run(*(f"{tc} qdisc delete dev {device} root" for tc, device in ends))


def _run(*commands: str) -> None:
    for command in commands:
        subprocess.run(command.split(), check=True)
