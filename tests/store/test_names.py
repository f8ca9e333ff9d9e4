import sys

from tests.curation.curator import known
from viewcone.shared.jobs import ledger


def test_a_query_interns_no_name_of_its_own(trained, town, monkeypatch):
    """Python 3.12 never frees an interned string, and pathlib interns each part of a path."""
    interned, intern = set(), sys.intern
    monkeypatch.setattr(sys, "intern", lambda name: interned.add(name) or intern(name))
    trained.run("recognize", known(town / "test")[0])
    job = ledger.job_ids(trained.store())[0]
    assert ledger.read_job(trained.store(), job).kind == "recognize"
    assert [name for name in interned if job in name] == []
