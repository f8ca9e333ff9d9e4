"""Many landmarks of one name. The cost is counted in rows of the tree, not in time."""

from dataclasses import replace

import pytest

from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.directory import LandmarkDirectory
from viewcone.shared.catalogue.incoming import FileMetadata, IncomingPhoto
from viewcone.shared.catalogue.ingestion import Ingestion
from viewcone.shared.catalogue.landmark_import import LandmarkRow, import_landmarks
from viewcone.shared.errors import ConflictError
from viewcone.shared.store.tree import Tree


def add(catalogue, size, name="War Memorial"):
    import_landmarks(catalogue, [LandmarkRow(name, f"w{it}") for it in range(size)])


def rename(catalogue, size):
    add(catalogue, size)
    add(catalogue, size, "Cenotaph")


def ingest(catalogue, size):
    incoming_photos = [
        IncomingPhoto(f"{it:032x}", f"{it}.jpg", "War Memorial", f"w{it}") for it in range(size)
    ]
    Ingestion(catalogue, "job", False).admit(
        incoming_photos, {it.photo: FileMetadata() for it in incoming_photos}
    )


@pytest.mark.parametrize("work", [add, rename, ingest])
def test_twice_the_namesakes_cost_twice_the_reads(work, monkeypatch):
    reads, get = [], Tree.get
    monkeypatch.setattr(Tree, "get", lambda tree, key: reads.append(key) or get(tree, key))

    def cost(size):
        reads.clear()
        work(catalogue := Catalogue(), size)
        assert len(catalogue.live_landmarks()) == size
        return len(reads)

    assert cost(120) < 2.1 * cost(60)


def test_a_namesake_with_no_own_id_is_found_however_it_came_to_be_one():
    add(catalogue := Catalogue(), 3)
    directory = LandmarkDirectory(catalogue)
    assert directory.labelled("War Memorial", "new") is None
    bare = catalogue.landmarks[id_] = replace(
        catalogue.landmarks[id_ := directory.find("w1").id], own_id=None
    )
    assert directory.labelled("War Memorial", "new") == bare
    add(catalogue, 1, "Cenotaph")
    with pytest.raises(ConflictError, match="already a landmark"):
        add(catalogue, 1)
    import_landmarks(catalogue, [LandmarkRow("War Memorial", "new")])
    assert directory.find("new").id == id_ and directory.labelled("War Memorial", "newer") is None
