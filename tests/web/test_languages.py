"""The files of phrases for the visitor's screens."""

import json
import re

import pytest

from tests.api.serving import Client, Served
from viewcone.coordinator.api.page import PAGE
from viewcone.coordinator.api.phrases import phrase_route
from viewcone.shared.errors import BadInputError

SCRIPTS = "".join(it.read_text() for it in PAGE.rglob("*.js") if it.parent.name != "vendor")
ENGLISH = set(re.findall(r'\bt\(\s*"([^"]+)"', SCRIPTS))


@pytest.mark.parametrize("language", ["de", "es", "fr", "it", "ja", "pt", "zh", "zh-Hant"])
def test_a_language_has_every_phrase_with_its_gaps(language):
    phrases = json.loads((PAGE / "languages" / f"{language}.json").read_text())
    assert "Model-translated" in phrases.pop("//")
    assert phrases.keys() == ENGLISH
    for english, translation in phrases.items():
        assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", translation))


def test_the_best_language_is_served_and_a_user_can_add_to_them(viewcone, tmp_path):
    (folder := tmp_path / "phrases").mkdir()
    (folder / "sv.json").write_text('{"Yes": "Ja visst"}', encoding="utf-8-sig")
    (folder / "fr.json").write_text('{"No": "Pas du tout"}')
    with Served(viewcone, tmp_path, VIEWCONE_TRANSLATIONS=str(folder)) as server:
        for wanted, yes, no in (
            ("sv-FI,en", "Ja visst", None),
            ("fi,fr-BE,en", "Oui", "Pas du tout"),
            ("en-GB,fr", None, None),
            ("zh-TW", "是", "否"),
            ("?", None, None),
        ):
            book = Client(server.address, None).call("GET", f"/page/phrases?language={wanted}")
            assert [book["phrases"].get(it) for it in ("Yes", "No")] == [yes, no]
    (folder / "sv.json").write_text('{"Yes": ')
    with pytest.raises(BadInputError, match=r"sv\.json must map"):
        phrase_route(folder)
