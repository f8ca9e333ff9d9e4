"""Refuses a platform that the pinned wheels do not cover. Any Python 3 can run it."""

import platform
import sys


def obstacle(python: tuple, system: str, machine: str, release: str) -> str:
    """`release` is that of macOS, or of Linux's glibc."""
    if not (3, 11) <= python <= (3, 14):
        return "needs Python 3.11 to 3.14, not {}.{}: name one with PYTHON=".format(*python)
    numbers = tuple(int(part) for part in release.split(".") if part.isdigit())
    if system == "Linux" and machine in ("x86_64", "aarch64") and numbers >= (2, 28):
        return ""
    if system == "Darwin" and machine == "arm64" and numbers >= (15,):
        return ""
    return (
        "needs Linux with glibc 2.28 or newer on x86-64 or ARM64, or macOS 15 or newer on Apple "
        "silicon: elsewhere, use WSL or a container"
    )


if __name__ == "__main__":
    library, version = platform.libc_ver()
    release = version if library == "glibc" else platform.mac_ver()[0]
    cause = obstacle(sys.version_info[:2], platform.system(), platform.machine(), release)
    sys.exit("Viewcone " + cause if cause else 0)
