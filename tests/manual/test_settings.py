import re

from deploy.services import COMPOSE_FILE, REPOSITORY
from tests.compatibility.interface import settings

PAGE = (REPOSITORY / "docs" / "operations.md").read_text(encoding="utf-8")


def test_it_lists_every_setting_and_no_other():
    assert set(re.findall(r"\b(?:VIEWCONE|AWS)_[A-Z_]+", PAGE)) == settings()


def test_it_names_every_variable_of_the_compose_file():
    used = set(re.findall(r"\$\{(\w+)", COMPOSE_FILE.read_text(encoding="utf-8")))
    assert {name for name in used if name not in PAGE} == {"BARE_ADDRESS"}  # `make cluster` sets it
