"""An offline pack of the published model: its graph, its pictures and the index that lists them."""

import builtins
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from viewcone.coordinator.actions.nearby import illustrated
from viewcone.coordinator.actions.thumbnails import reduced, thumbnail_of
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import BadInputError, ConflictError, NotFoundError
from viewcone.shared.feedback.replies import Illustrated
from viewcone.shared.models.manifest import load_manifest
from viewcone.shared.packs.limits import MOST_LANDMARKS, POSITION_DECIMALS, threshold_at
from viewcone.shared.photos.declination import declination
from viewcone.shared.recognizer.answers import LIKELY
from viewcone.shared.store.store import Store

INDEX = "pack.json"
PICTURE_SIDE = 400
_OWN_FILE = re.compile(r"model\.onnx|(network|references)-\w+\.bin|picture-\w+\.jpg")


class PackFile(BaseModel):
    name: str = Field(description="Its name beside `pack.json`.")
    bytes: int = Field(description="Its size.")
    sha256: str = Field(description="Its hash, by which `GET /v1/pack/{sha256}` gives it.")

    @classmethod
    def of(cls, name: str, content: builtins.bytes) -> "PackFile":
        return cls(name=name, bytes=len(content), sha256=hashlib.sha256(content).hexdigest())


class PackedLandmark(Illustrated):
    picture_file: str | None = Field(description="The name of the file that has `picture`.")
    declination: float | None = Field(
        description="Degrees to add to a magnetic heading there, to make it true."
    )


class PackIndex(BaseModel):
    """A pack's `pack.json`."""

    model: str = Field(description="The id of the model that it was made from.")
    threshold: float = Field(description="The score that a name needs.")
    likely: float = Field(default=LIKELY, description="The score that is worth a suggestion.")
    landmarks: list[PackedLandmark] = Field(description="In the order of the graph's `scores`.")
    unlearnt: list[PackedLandmark] = Field(description="Those that the model has no photos of.")
    files: list[PackFile] = Field(description="`model.onnx`, its weights and the pictures.")


@dataclass(frozen=True)
class Pack:
    model: str
    scored: Sequence[str]  # the landmarks' ids
    files: Sequence[PackFile]
    contents: Mapping[str, bytes]  # by hash

    def index(
        self, catalogue: Catalogue, strictness: float, languages: Sequence[str] = ()
    ) -> PackIndex:
        names = {file.name for file in self.files}

        def listed(landmark: Landmark) -> PackedLandmark:
            shown, place = illustrated(catalogue, landmark, languages), landmark.place
            if place and not landmark.position:
                shown.latitude, shown.longitude = (
                    round(it, POSITION_DECIMALS) for it in place.position
                )
            picture = shown.picture and _picture_name(shown.picture.id)
            return PackedLandmark(
                **dict(shown),
                picture_file=picture if picture in names else None,
                declination=round(declination(*place.position, None), 1) if place else None,
            )

        others = {it.id: it for it in catalogue.live_landmarks()}
        return PackIndex(
            model=self.model,
            threshold=threshold_at(strictness),
            landmarks=[listed(others.pop(id_, catalogue.landmarks[id_])) for id_ in self.scored],
            unlearnt=list(map(listed, others.values())),
            files=list(self.files),
        )


def build_pack(store: Store, model: str) -> Pack:
    """Build a pack of the landmarks in the store's scope."""
    from viewcone.shared.features.weights import PINNED
    from viewcone.shared.models.networks import pinned_network
    from viewcone.shared.packs.building import build_graph
    from viewcone.shared.packs.references import packed_classes
    from viewcone.shared.pipelines.steps.loader import open_model

    catalogue = read_catalogue(store)
    if len(landmarks := catalogue.live_landmarks()) > MOST_LANDMARKS:
        raise ConflictError(
            f"a pack holds at most {MOST_LANDMARKS:,} landmarks, and these are {len(landmarks):,}: "
            "limit it to one city's with --only"
        )
    weights = load_manifest(store, model).spec.training_options.deep
    if not weights or weights.digest != PINNED.digest:
        raise ConflictError(
            "a pack needs a model with the default network: run `viewcone train --deep`"
        )
    classes = open_model(store, model).use(packed_classes, store.scope)
    if not (scored := [each.landmark.id for each in classes if each.landmark]):
        raise ConflictError("the published model has learnt none of these landmarks")
    contents = build_graph(pinned_network(store), classes)
    for picture in filter(None, (illustrated(catalogue, it, ()).picture for it in landmarks)):
        with suppress(NotFoundError):
            blurs = catalogue.photos[picture.id].details.outlines("blur")
            small = reduced(thumbnail_of(store, picture.id), PICTURE_SIDE, blurs)
            contents[_picture_name(picture.id)] = small
    files = [PackFile.of(name, content) for name, content in contents.items()]
    return Pack(model, scored, files, {file.sha256: contents[file.name] for file in files})


def require_pack_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier pack, or what is left of one."""
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder} is a file: give a folder")
    for path in folder.iterdir() if folder.exists() else ():
        is_own = _OWN_FILE.fullmatch(name := path.name.removesuffix(".new")) or name == INDEX
        if not (is_own or name.startswith(".")):
            raise BadInputError(
                f"{folder} holds {path.name}, which is no pack's: give a new folder"
            )


def write_pack(pack: Pack, index: PackIndex, folder: Path) -> None:
    """The index is written last, so a folder that has one holds a whole pack and no other."""
    folder.mkdir(parents=True, exist_ok=True)
    contents = {file.name: pack.contents[file.sha256] for file in pack.files}
    contents[INDEX] = json.dumps(index.model_dump(), ensure_ascii=False, indent=1).encode()
    for name, content in contents.items():
        (folder / f"{name}.new").write_bytes(content)
    (folder / INDEX).unlink(missing_ok=True)
    for path in list(folder.iterdir()):
        name = path.name.removesuffix(".new")
        if _OWN_FILE.fullmatch(name) and name not in contents:
            path.unlink()
    for name in contents:
        (folder / f"{name}.new").replace(folder / name)


def _picture_name(photo: str) -> str:
    return f"picture-{photo}.jpg"
