"""`viewcone.Recognizer`: learn, recognise, save and load, with no store and no servers."""

from pathlib import Path
from typing import Self

from viewcone.shared.config import Recipe
from viewcone.shared.context.place import estimate_place
from viewcone.shared.features.extractors import local_extractor
from viewcone.shared.features.local import describe
from viewcone.shared.ids import landmark_id, photo_id
from viewcone.shared.photos.folders import find_labelled
from viewcone.shared.photos.header import read_header
from viewcone.shared.recognizer.answers import Reference
from viewcone.shared.recognizer.design import Design, Snapshot
from viewcone.shared.recognizer.model import Model
from viewcone.shared.recognizer.roster import LandmarkInfo, Metadata, Roster
from viewcone.shared.recognizer.training import learn_gallery, learn_phrases


class Recognizer:
    @classmethod
    def fit(cls, folder: str) -> Self:
        self, labels, features, tags, references = cls(), {}, {}, {}, {}
        extractor = local_extractor(
            Design(recipe=Recipe(), frozen=Snapshot.of({}), current=Snapshot.of({})).config.features
        )
        for file in find_labelled([Path(folder)]).photos:
            data = file.path.read_bytes()
            if (id_ := photo_id(data)) not in labels:
                labels[id_], features[id_] = (
                    file.landmark and landmark_id(file.landmark),
                    describe(data, extractor),
                )
                tags.setdefault(file.landmark, []).append(read_header(data).tags)
                references[id_] = Reference(id=id_, source=str(file.path))
        design = Design(recipe=Recipe(), frozen=Snapshot.of(labels), current=Snapshot.of(labels))
        self.model = Model(
            "", design, learn_phrases(design, features), learn_gallery(design, features, {}), None
        )
        infos = [
            LandmarkInfo(landmark_id(n), n, place=estimate_place(t)) for n, t in tags.items() if n
        ]
        self.roster = Roster(
            design.current, Metadata(landmarks={i.id: i for i in infos}, references=references)
        )
        return self
