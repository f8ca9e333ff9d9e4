"""Self-hosted landmark recognition. `Recognizer` works alone, and `Client` asks a server."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewcone.coordinator.client import Client as Client
    from viewcone.shared.errors import ViewconeError as ViewconeError
    from viewcone.shared.recognizer.answers import Answer as Answer
    from viewcone.shared.recognizer.answers import Candidate as Candidate
    from viewcone.shared.recognizer.standalone import Recognizer as Recognizer

# A wheel has `coordinator`, `workers` and `shared` in here. A checkout has them one folder up,
# with links to them only where Git makes links.
if not Path(__file__).with_name("shared").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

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
