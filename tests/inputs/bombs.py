"""Small lists of landmarks that ask for far more memory or time than their size suggests."""

import io
import random
import struct
import zipfile
from string import ascii_uppercase

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def packed(files, padding=0):
    """Padding does not shrink, and so hides how well the rest does."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in {**files, "padding": random.Random(0).randbytes(padding)}.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def xlsx(cells, dimension="", text="Hall", sheets=1, heading="A1"):
    """The cell `heading` is "name", and each of `cells` is the one shared `text`."""
    rows = "".join(
        f'<row r="{it.lstrip(ascii_uppercase)}">'
        f'<c r="{it}" t="s"><v>{int(it != heading)}</v></c></row>'
        for it in (heading, *cells)
    )
    listed = "".join(f'<sheet name="{n}" sheetId="{n}" r:id="a"/>' for n in range(1, sheets + 1))

    def relation(kind, target):
        link = f'<Relationship Id="a" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        return f'<Relationships xmlns="{_PACKAGE}">{link}</Relationships>'

    return packed(
        {
            "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>{listed}</sheets>'
            "</workbook>",
            "xl/_rels/workbook.xml.rels": relation("worksheet", "worksheets/1.xml"),
            "xl/sharedStrings.xml": f"<sst><si><t>name</t></si><si><t>{text}</t></si></sst>",
            "xl/worksheets/1.xml": f"<worksheet {_MAIN}>{dimension}<sheetData>{rows}</sheetData>"
            "</worksheet>",
        }
    )


def ods(rows, columns, text="Hall"):
    """Below "name", one cell that is repeated."""

    def row(content, down=1, across=1):
        return (
            f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell '
            f'office:value-type="string" table:number-columns-repeated="{across}">'
            f"<text:p>{content}</text:p></table:table-cell></table:table-row>"
        )

    table = f'<table:table table:name="1">{row("name")}{row(text, rows, columns)}</table:table>'
    return packed(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


def xls(row, column, sheets=1):
    """BIFF 8 in a compound file: "name" in A1, and "Hall" in a cell that counts from 0."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def start(kind):
        return record(0x809, struct.pack("<HH12x", 0x600, kind))

    def label(down, across, text):
        return record(0x204, struct.pack("<HHHHB", down, across, 0, len(text), 0) + text)

    def entry(name, kind, child, sector, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBiii36xiQ", name, len(name), kind, 1, -1, -1, child, sector, size)

    sheet = struct.pack("<IHBB", 24 + 13 * sheets, 0, 1, 0)  # all of them start at one place
    book = start(5) + b"".join(record(0x85, sheet + b"%d" % n) for n in range(sheets)) + record(10)
    book += start(16) + label(0, 0, b"name") + label(row, column, b"Hall") + record(10)
    head = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9i", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0
    )
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    tables = head.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + folder.ljust(512, b"\0")
    return tables + book.ljust(4096, b"\0")


def kmz(content, padding=0):
    return packed({"doc.kml": f"<kml>{content}</kml>"}, padding)


def column(rows):
    return [f"A{row}" for row in range(2, rows + 2)]


def wide_export(count):
    headings = ",".join(f"f{number}" for number in range(count))
    rows = "".join(f"{number},Hall\n" for number in range(count))
    return f"viewcone_id,name,{headings}\n{rows}".encode()


A1 = '<dimension ref="A1"/>'
# By name: what makes each, and what its error says. These end the process that reads them.
FATAL = {
    "far cell.xlsx": (lambda: xlsx(["CQ1048576"]), "memory"),
    "false extent.xlsx": (lambda: xlsx(["Z1048576"], A1), "memory"),
    "one long text everywhere.xlsx": (lambda: xlsx(column(2000), text="a" * 2**20), "memory"),
    "repeated.ods": (lambda: ods(1_000_000, 90), "memory"),
    "far cells.xls": (lambda: xls(65_535, 255, sheets=9), "memory"),
}
OVER_A_LIMIT = {
    "just too far.xlsx": (lambda: xlsx(["Z780000"], A1), "reaches to row 780000"),
    "many sheets.xlsx": (lambda: xlsx(["Z100000"], sheets=500), "20,000,000 cells"),
    "long texts.xlsx": (lambda: xlsx(column(100), text="a" * 2**20), "cells hold more"),
    "long strings.xlsx": (lambda: xlsx(["A2"], text="a" * 20 * 2**20), "unpacks to over"),
    "many rows.ods": (lambda: ods(1_000_000, 2), "cells hold more"),
    "spaces.kmz": (lambda: kmz(" " * 20 * 2**20), "unpacks to over"),
    "empty elements.kmz": (lambda: kmz("<a/>" * 3_000_000, 100_000), "elements"),
    "nested.kml": (
        lambda: f"<kml>{'<Placemark>' * 20_000}{'</Placemark>' * 20_000}</kml>".encode(),
        "levels deep",
    ),
    "wide.csv": (lambda: wide_export(10_000), "20,000,000 cells"),
}
