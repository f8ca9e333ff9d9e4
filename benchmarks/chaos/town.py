"""A catalogue of constant size: in each round two landmarks come, and the two oldest go."""

import shutil
from functools import partial
from itertools import cycle
from pathlib import Path

from viewcone.coordinator.demo.town import plan_town, write_town
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.landmark_edits import remove_landmark
from viewcone.shared.store.store import Store

LANDMARKS, STRANGERS = 8, 4


class Town:
    """Every other landmark is ingested, and the rest are synced."""

    def __init__(self, folder: Path, rounds: int) -> None:
        plan = plan_town(LANDMARKS + 2 * rounds)
        write_town(folder, plan, train=3, test=2, strangers=STRANGERS, size=(240, 180))
        self._folders = sorted((folder / "train").iterdir())
        self._tests, self.strangers = folder / "test", folder / "test" / "_unknown"
        self.ingested, self.synced = folder / "ingested", folder / "synced"

    def standing(self, round_: int) -> list[Path]:
        return self._folders[2 * round_ :][:LANDMARKS]

    def pile(self, round_: int) -> list[Path]:
        """Two known landmarks, and one that is yet to come."""
        return self._folders[2 * round_ + LANDMARKS - 2 :][:3]

    def queries(self, round_: int) -> list[Path]:
        folders = [self.strangers, *(self._tests / it.name for it in self.standing(round_))]
        return sorted(photo for folder in folders for photo in folder.iterdir())

    def deliver(self, round_: int) -> None:
        if round_:
            shutil.rmtree(self.ingested)
            shutil.rmtree(self.synced / self.standing(round_ - 1)[1].name)
        new = self.standing(round_)[-2 if round_ else 0 :]
        for folder, place in zip(new, cycle([self.ingested, self.synced])):
            shutil.copytree(folder, place / folder.name)

    def retire(self, store: Store, round_: int) -> None:
        if round_:
            oldest = self.standing(round_ - 1)[0].name
            edit_catalogue(store, partial(remove_landmark, reference=oldest))
