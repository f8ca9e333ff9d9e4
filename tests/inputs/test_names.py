import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewcone.shared.errors import BadInputError
from viewcone.shared.names import clean_name, printable


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Cafe\u0301", "Café"),
        ("\ufeff Town\u00a0 Hall\u200b\n", "Town Hall"),
        ("\x1b[31mRed", "\\x1b[31mRed"),
        (os.fsdecode(b"Caf\xe9"), "Caf\\xe9"),
        ("برج\u200cمیلاد", "برج\u200cمیلاد"),
        ('St. Mary\'s "台北" [b]', 'St. Mary\'s "台北" [b]'),
    ],
)
def test_a_name_has_one_spelling(typed, name):
    assert clean_name(typed) == name


@pytest.mark.parametrize(
    ("typed", "cause"), [(" \u200b\t", "empty"), ("x" * 501, "501 characters")]
)
def test_unusable_names_are_refused(typed, cause):
    with pytest.raises(BadInputError, match=cause):
        clean_name(typed)


def test_a_path_cannot_steer_the_terminal():
    assert printable(Path("a\r\x9b2J/\u202egpj.exe")) == "a\\x0d\\x9b2J/\\u202egpj.exe"


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.text(
        st.characters(exclude_categories=()) | st.sampled_from("\x1b\n\udce9\u0301"), max_size=40
    )
)
def test_any_text_becomes_one_encodable_line_and_stays_so(text):
    name = clean_name("a" + text)
    assert clean_name(name) == name
    for shown in (name, printable("a" + text)):
        assert len(shown.splitlines()) == 1
        assert b"\x1b" not in shown.encode()
