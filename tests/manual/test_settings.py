import re

from deploy.services import COMPOSE_FILE, REPOSITORY
from tests.compatibility.interface import settings
from viewcone.shared.settings import Settings

PAGE = (REPOSITORY / "docs" / "production.md").read_text(encoding="utf-8")


def test_the_reference_lists_every_setting_and_no_other():
    reference = (REPOSITORY / "docs" / "reference" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"\b(?:VIEWCONE|AWS)_[A-Z_]+", reference)) == settings()


def test_every_setting_is_described_and_accepts_its_example():
    for name, field in Settings.model_fields.items():
        assert field.description.endswith("."), name
        assert getattr(Settings(**{name: field.examples[0]}), name) != field.default, name


def test_it_names_every_variable_of_the_compose_file():
    used = set(re.findall(r"\$\{(\w+)", COMPOSE_FILE.read_text(encoding="utf-8")))
    assert {name for name in used if name not in PAGE} == {"BARE_ADDRESS"}  # `make cluster` sets it
