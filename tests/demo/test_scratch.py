import os

from viewcone.coordinator.cli.demo import scratch_folder
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.edits import edit_catalogue
from viewcone.shared.catalogue.erasures import erasures_in
from viewcone.shared.settings import Settings
from viewcone.shared.store.store import open_store


def test_a_store_is_cleared_away_though_it_is_read_meanwhile(monkeypatch):
    unlink = os.unlink

    def unlink_and_look(path, **options):
        unlink(path, **options)
        if options:  # only the clearing names a file by its folder's descriptor
            erasures_in(store)

    with scratch_folder() as folder:
        store = open_store(Settings(store=str(folder / "store"), broker=None), create=True)
        edit_catalogue(store, lambda draft: LandmarkDirectory(draft).add("Hall", None))
        monkeypatch.setattr(os, "unlink", unlink_and_look)
    assert not folder.parent.exists()
