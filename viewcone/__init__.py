"""Self-hosted landmark recognition. `Recognizer` works alone, and `Client` asks a server.

`coordinator`, `workers` and `shared` are links to the folders at the top of the repository, so that
a checkout and a wheel both offer the one name `viewcone`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewcone.coordinator.client import Client as Client
    from viewcone.shared.errors import ViewconeError as ViewconeError
    from viewcone.shared.recognizer.answers import Answer as Answer
    from viewcone.shared.recognizer.answers import Candidate as Candidate
    from viewcone.shared.recognizer.standalone import Recognizer as Recognizer

# Imported on first use, so that neither a command nor a client waits for OpenCV.
_HOMES = {
    "Answer": "shared.recognizer.answers",
    "Candidate": "shared.recognizer.answers",
    "Client": "coordinator.client",
    "Recognizer": "shared.recognizer.standalone",
    "ViewconeError": "shared.errors",
}
__all__ = ["Answer", "Candidate", "Client", "Recognizer", "ViewconeError"]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'viewcone' has no attribute '{name}'")
    return getattr(import_module(f"viewcone.{_HOMES[name]}"), name)
