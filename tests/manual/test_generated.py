import pytest

from docs.generate import FOLDER, PAGES, page


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_what_the_code_gives(name):
    assert (FOLDER / name).read_text(encoding="utf-8") == page(name), "run `make reference`"
