"""A store with the product's own feedback, inbox, review and report, all in this process.

Its models are learnt as the accuracy benchmark's are, so that no photo is described twice.
"""

from datetime import UTC, datetime
from pathlib import Path

from benchmarks.accuracy.catalogues import Catalogue
from benchmarks.accuracy.sets import Labelled
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.ingestion import FileMetadata, IncomingPhoto, Ingestion
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.config import Fitted
from viewcone.shared.feedback.answer_ids import Signer
from viewcone.shared.feedback.counts import AnswerCounter
from viewcone.shared.feedback.verdicts import Feedback, take_feedback
from viewcone.shared.hashes import photo_id
from viewcone.shared.jobs.records import Job, new_job_id
from viewcone.shared.recognizer.answers import Answer
from viewcone.shared.recognizer.method import Query
from viewcone.shared.settings import Settings
from viewcone.shared.store.folder import FolderBackend
from viewcone.shared.store.store import Store

APP = "app"


class Deployment:
    def __init__(self, folder: Path, work: Path, scorers: Fitted, photos: Labelled) -> None:
        self.store, self._work, self._scorers = Store(FolderBackend(folder)), work, scorers
        self.tally, self._signer = AnswerCounter(self.store), Signer(self.store)
        self.paths = {photo_id(path.read_bytes()): path for path, _ in photos}
        incoming_photos = [
            IncomingPhoto(photo_id(path.read_bytes()), str(path), name) for path, name in photos
        ]
        metadata_by_photo = dict.fromkeys(self.paths, FileMetadata())
        edit_catalogue(
            self.store,
            lambda it: Ingestion(it, new_job_id(), False).admit(incoming_photos, metadata_by_photo),
        )
        self.train()

    def references(self) -> Labelled:
        catalogue = read_catalogue(self.store)
        labels = sorted(catalogue.labels().items())
        return [(self.paths[id_], label and catalogue.label_of(label)) for id_, label in labels]

    def train(self) -> None:
        self.learnt = Catalogue(self._work, self.references())
        self._model, self.current = self.learnt.model(self._scorers), self.learnt.current()
        self._model.id = "model"

    def answer(self, path: Path, use_context: bool = False) -> Answer:
        return self._model.answer(Query(path.read_bytes(), use_context=use_context), self.current)

    def ask(self, path: Path, use_context: bool = False) -> Answer:
        """As a server answers: with an id, and counted."""
        self.paths[id_ := photo_id(path.read_bytes())] = path
        job = Job(
            id=new_job_id(),
            kind="recognize",
            queue="recognize",
            summary="",
            owner=APP,
            created_at=datetime.now(UTC),
            paths={id_: []},
        )
        answer = self._signer.with_id(self.answer(path, use_context), job)
        self.tally.count_answer(job.created_at.timestamp(), answer)
        return answer

    def tell(self, answer: Answer, landmark: str, photo: Path | None = None) -> None:
        feedback = Feedback(landmark == answer.landmark, landmark, photo and photo.read_bytes())
        asked = self._signer.read(answer.id, APP)
        take_feedback(self.store, Settings(), self.tally, asked, feedback)
