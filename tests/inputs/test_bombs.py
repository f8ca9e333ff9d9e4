import pytest

from tests.inputs.bombs import FATAL, OVER_A_LIMIT, kmz, ods, xls, xlsx
from viewcone.coordinator.inputs.landmark_table import parse_landmarks
from viewcone.shared.errors import BadInputError


@pytest.mark.parametrize("name", OVER_A_LIMIT)
def test_a_small_file_that_asks_for_much_is_refused_by_name(name):
    make, cause = OVER_A_LIMIT[name]
    with pytest.raises(BadInputError, match=cause):
        parse_landmarks(make())


def test_the_same_files_are_read_where_they_ask_for_little():
    placemark = "<Folder><Placemark><name>Hall</name></Placemark></Folder>"
    for data in (xlsx(["A2"]), ods(1, 1), xls(1, 0), kmz(placemark * 100)):
        assert [row.name for row in parse_landmarks(data).rows] == ["Hall"]


def test_rows_count_from_the_top_of_a_sheet_that_starts_further_in():
    assert parse_landmarks(xlsx(["C9"], heading="C4")).rows[0].place == "row 9"


@pytest.mark.parametrize("command", ["landmarks import", "ingest", "audit apply"])
def test_a_command_outlives_the_process_that_reads_its_table(viewcone, tmp_path, command):
    make, cause = FATAL["false extent.xlsx"]
    (table := tmp_path / "list.xlsx").write_bytes(make())
    said = viewcone.run(*command.split(), table, status=1, own_process=True).stderr
    assert said.startswith("error: ") and cause in " ".join(said.split())
