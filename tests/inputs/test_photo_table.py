import pytest

from viewcone.coordinator.inputs.limits import MAX_TABLE_BYTES
from viewcone.coordinator.inputs.photo_table import read_photo_table
from viewcone.shared.errors import BadInputError
from viewcone.shared.photos.folders import PhotoFile
from viewcone.shared.photos.tags import Tags


@pytest.fixture
def read(tmp_path):
    (tmp_path / "café").mkdir()
    for name in ("café/1.jpg", "2.jpg"):
        (tmp_path / name).touch()

    def read_text(text, landmark=None, encoding="utf-8"):
        (tmp_path / "photos.csv").write_bytes(text.encode(encoding))
        return read_photo_table(tmp_path / "photos.csv", landmark)

    return read_text


CLEAN = "path,landmark,latitude,longitude,heading\ncafé/1.jpg,Café,51.5,-1.25,90\n"
AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", " , "),
    "decimal commas": "path;landmark;lat;lon;heading\ncafé/1.jpg;Café;51,5;-1,25;90,0",
    "quoted decimal commas": CLEAN.replace("51.5", '"51,5"'),
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "case and order": "LNG,Heading (°),Lat (deg),LANDMARK,File Name\n-1.25,90,51.5,Café,café/1.jpg",
    "empty rows": "\n,,,,\n" + CLEAN.replace("\n", ",,\n\n,,,,\n"),
    "title": "Photo,,,,\nSurvey; spring, 2024\n\n" + CLEAN,
    "joined files": CLEAN + CLEAN,
    "row numbers": ",path,landmark,lat,lon,heading\n0,café/1.jpg,Café,51.5,-1.25,90",
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "backslashes": CLEAN.replace("café/", ".\\café\\"),
    "drive letter": CLEAN.replace("café/", "C:\\Users\\me\\café\\"),
    "hemispheres": CLEAN.replace("51.5,-1.25,90", "51.5° N,W 1.25,450°"),
    "one cell": 'path,landmark,GPS Position,heading\ncafé/1.jpg,Café,"51.5, -1.25",90',
    "compass point": CLEAN.replace(",90", ",East"),
    "Mapillary": CLEAN.replace("heading", "compass_angle"),
    "exiftool's references": "SourceFile,landmark,GPSLatitude,GPSLatitudeRef,GPSLongitude,"
    "GPSLongitudeRef,GPSImgDirection,GPSImgDirectionRef\ncafé/1.jpg,Café,51.5,North,1.25,West,90,T",
    "minutes and seconds": CLEAN.replace("51.5,-1.25", "51°30′0″N,−1° 15'"),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_table_as_saved_reads_like_a_clean_one(read, tmp_path, text):
    tags = Tags(latitude=51.5, longitude=-1.25, heading=90)
    found = read(text)
    assert found.photos == [PhotoFile(tmp_path / "café/1.jpg", "Café", tags=tags)]
    assert not found.problems


def test_ids_credit_and_negatives(read, tmp_path):
    found = read(
        "id,path,landmark,landmark_id,accuracy (m),photographer,license,showable\n"
        "007,café/1.jpg,,Q42,12.5 m,City archive,CC0,TRUE\n"
        ",2.jpg,_unknown,,N/A,,,no\n"
    )
    assert found.photos == [
        PhotoFile(
            tmp_path / "café/1.jpg",
            landmark_own_id="Q42",
            own_id="007",
            tags=Tags(accuracy_m=12.5),
            author="City archive",
            licence="CC0",
            showable=True,
        ),
        PhotoFile(tmp_path / "2.jpg", showable=False),
    ]


def test_the_position_shows_which_decimal_mark_the_accuracy_uses(read):
    found = read("path;lat;lon;accuracy\n2.jpg;51,5;1;4,793\ncafé/1.jpg;51.5;1;4.793", "Hall")
    assert [photo.tags.accuracy_m for photo in found.photos] == [4.793, 4.793]


def test_the_given_landmark_labels_rows_without_one(read):
    found = read("path,landmark\n2.jpg,\ncafé/1.jpg,Café\n", landmark="Hall")
    assert [photo.landmark for photo in found.photos] == ["Hall", "Café"]


def test_zero_zero_is_no_position_but_greenwich_is(read):
    found = read("path,lat,lon\n2.jpg,0,0\ncafé/1.jpg,51.48,0\n", landmark="Hall")
    assert [photo.tags.position for photo in found.photos] == [None, (51.48, 0)]


def test_a_missing_file_costs_only_its_row(read):
    found = read("path\ngone.jpg\n2.jpg\ncafé\nD:\\other\\2.jpg\n", landmark="Hall")
    assert [photo.path.name for photo in found.photos] == ["2.jpg"]
    assert [cause for _, cause in found.problems] == [
        "no such file or folder (row 2)",
        "a folder, not a photo (row 4)",
        "no such file or folder (row 5)",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2.jpg,Hall,95,1", "latitude 95 is not between"),
        ("2.jpg,Hall,51.5,", "latitude 51.5 was given without a longitude"),
        ("2.jpg,Hall,51.752.022,1", r"latitude '51\.752\.022' is not a number"),
        ("2.jpg,Hall,1.25 W,51.5 N", "latitude '1.25 W' is not a number"),
        ("2.jpg,Hall,-51.5 N,1", "latitude '-51.5 N' has both a minus sign and N"),
        ("2.jpg,Hall,51°75',1", "latitude .* is not a number"),
        ('2.jpg,Hall,,,"1,500"', "accuracy '1,500' is ambiguous: write 1500 or 1.500"),
        ('2.jpg,Hall,"51,5",1,1.500', "accuracy '1.500' is ambiguous: write 1500 or 1,500"),
        ("2.jpg,Hall,,,,maybe", "showable 'maybe' is neither yes nor no"),
        ("2.jpg,Hall,,,,,a", "id 'a' is also on row 3"),
        ("2.jpg,Hall,51,5,-1,25,,8", "'8' lies past the header's last column"),
        ('2.jpg,"Hall\n3.jpg,Tower', "a double quote is unclosed"),
        ("2.jpg,,", "'2.jpg' has no landmark"),
        (",Hall", "the path is empty"),
    ],
)
def test_a_doubtful_cell_names_its_row_and_cause(read, row, message):
    with pytest.raises(BadInputError, match=rf"photos\.csv: row 4: {message}"):
        read(f"path,landmark,lat,lon,accuracy,showable,id,,\n\ncafé/1.jpg,Café,,,,,a\n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header row with a column named 'path'"),
        ("2.jpg,Hall", "no header row"),
        ("path,lat,lat", "two columns are headed 'lat'"),
        ("path,lat,LAT", "both 'lat' and 'LAT' give the latitude"),
    ],
)
def test_a_doubtful_header_is_refused(read, text, message):
    with pytest.raises(BadInputError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_read_and_named(read, encoding):
    found = read(CLEAN, encoding=encoding)
    assert found.photos == read(CLEAN).photos
    assert encoding[-2:] in found.notes[1] and len(read(CLEAN).notes) == 1


def test_the_notes_name_what_was_used_and_what_looks_useful(read):
    found = read("file,label,GPSAltitude,Nordwert,cam_direction\n2.jpg,Hall,12.51234,6580799,90")
    used, position, heading = found.notes
    assert used == "photos.csv: Read path from 'file', landmark from 'label'."
    assert "'Nordwert' looks like a position" in position
    assert "'cam_direction' looks like a heading" in heading


def test_an_absent_or_oversized_table_is_refused(tmp_path):
    table = tmp_path / "photos.csv"
    with pytest.raises(BadInputError, match="no such file"):
        read_photo_table(table)
    with table.open("wb") as file:
        file.truncate(MAX_TABLE_BYTES + 1)
    with pytest.raises(BadInputError, match="limit of 64 MiB"):
        read_photo_table(table)
