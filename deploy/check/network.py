"""A bridge, and a network namespace for each service. Nothing leads out of it."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple


class Host(NamedTuple):
    namespace: str
    address: str


@contextmanager
def network(names: Sequence[str]) -> Iterator[dict[str, Host]]:
    hub = f"viewcone-{os.getpid()}"
    hosts = {name: Host(f"{hub}-{name}", f"192.0.2.{at}") for at, name in enumerate(names, 1)}
    with ExitStack() as stack:
        for namespace in (hub, *(host.namespace for host in hosts.values())):
            _ip(f"netns add {namespace}")
            stack.callback(_ip, f"netns delete {namespace}")
        _ip(f"-n {hub} link add name hub up type bridge")
        for name, (namespace, address) in hosts.items():
            _ip(
                f"-n {hub} link add name {name} up master hub type veth peer eth0 netns {namespace}"
            )
            _ip(f"-n {namespace} address add {address}/24 dev eth0")
            for link in ("lo", "eth0"):
                _ip(f"-n {namespace} link set {link} up")
        yield hosts


def _ip(arguments: str) -> None:
    subprocess.run(["ip", *arguments.split()], check=True)
