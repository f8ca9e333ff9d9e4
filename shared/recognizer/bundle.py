"""A recogniser in one safetensors file: its description as JSON, its parts, and its network."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from viewcone.shared.errors import BadInputError, NewerFormatError
from viewcone.shared.names import printable
from viewcone.shared.recognizer.metadata import FixedMetadata
from viewcone.shared.recognizer.parts import GalleryParts, PhraseParts
from viewcone.shared.recognizer.spec import ModelSpec
from viewcone.shared.stored_names import WithStoredNames
from viewcone.shared.tensors import Tensors, flattened, grouped, unflattened

FILE = "recognizer.safetensors"
FORMAT = 3


class Contents(WithStoredNames):
    spec: ModelSpec
    metadata: FixedMetadata


@dataclass(frozen=True)
class Bundle:
    contents: Contents
    phrases: PhraseParts
    gallery: GalleryParts | None
    weights: Tensors  # the network's, if it has one


def save_bundle(bundle: Bundle, folder: Path) -> None:
    contents = np.frombuffer(bundle.contents.model_dump_json().encode(), np.uint8)
    members = {
        "phrases": bundle.phrases,
        "gallery": bundle.gallery or {},
        "weights": bundle.weights,
    }
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=folder) as staging:
        staged = Path(staging, FILE)
        save_file(flattened(members | {"contents": contents}), staged, {"format": str(FORMAT)})
        staged.replace(folder / FILE)


def load_bundle(folder: Path) -> Bundle:
    try:
        with safe_open(folder / FILE, "numpy") as file:
            if int(file.metadata()["format"]) > FORMAT:
                raise NewerFormatError(f"a newer release of Viewcone saved {printable(folder)}")
            members = grouped({name: file.get_tensor(name) for name in file.keys()}, "/")  # noqa: SIM118
        contents = Contents.model_validate_json(members["contents"][""].tobytes())
    except (OSError, SafetensorError, LookupError, TypeError, ValueError) as error:
        raise BadInputError(f"{printable(folder)} holds no whole recogniser: {error}") from error
    gallery = unflattened(GalleryParts, members["gallery"]) if members["gallery"] else None
    return Bundle(
        contents, unflattened(PhraseParts, members["phrases"]), gallery, members["weights"]
    )
