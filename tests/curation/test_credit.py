"""Own ids and credit, from a table to an answer."""

from tests.curation.curator import ask, ingest, known, table, train
from viewcone.coordinator.actions import photos
from viewcone.shared.catalogue.photo_edits import Credit


def test_namesakes_are_told_apart_and_answers_carry_ids_and_credit(store, town, tmp_path):
    references, queries = known(town / "train")[:10], known(town / "test")[:2]
    rows = [
        (path, "St Mary", f"church-{number // 5}", f"p{number}", "Ada", "CC BY 4.0")
        for number, path in enumerate(references)
    ]
    header = ("path", "landmark", "landmark_id", "id", "author", "licence")
    ingest(store, table(tmp_path / "photos.csv", header, *rows))
    train(store)
    answers = ask(store, queries)
    assert [(each.landmark, each.own_id) for each in answers] == [
        ("St Mary", "church-0"),
        ("St Mary", "church-1"),
    ]
    shown = answers[0].reference
    assert (shown.author, shown.licence, shown.showable) == ("Ada", "CC BY 4.0", False)

    photos.credit_photos(store, [shown.own_id], Credit(licence="", showable=True))
    shown = ask(store, queries[:1])[0].reference
    assert (shown.author, shown.licence, shown.showable) == ("Ada", None, True)
