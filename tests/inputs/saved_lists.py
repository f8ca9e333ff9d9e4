"""Two landmarks, in the many ways in which programs save a list."""

import json
import zipfile
from io import BytesIO

from openpyxl import Workbook

PLACES = {"Rådhuset": (59.3304, 18.0432), "Café Öst": (59.3251, 18.0711)}
SWEREF = {"Rådhuset": (673121.9, 6580799.1), "Café Öst": (674735.6, 6580282.2)}


def table(header, row, encoding="utf-8", start="", end=""):
    rows = [
        row.format(name=name, lat=lat, lon=lon, n=number, grid=SWEREF[name])
        for number, (name, (lat, lon)) in enumerate(PLACES.items(), start=1)
    ]
    return (start + "\n".join([header, *rows]) + end).encode(encoding)


def features(properties, points=None, **members):
    points = points or {name: position[::-1] for name, position in PLACES.items()}
    listed = [
        {"properties": properties(name, n), "geometry": {"type": "Point", "coordinates": point}}
        for n, (name, point) in enumerate(points.items())
    ]
    return json.dumps({"features": listed, **members}).encode()


def workbook(*rows):
    book, data = Workbook(), BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("List")
    for row in rows:
        sheet.append(row)
    book.save(data)
    return data.getvalue()


def zipped(files):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


KML = table(
    '<?xml version="1.0"?><kml xmlns="http://earth.google.com/kml/2.1"><Folder><name>All</name>',
    "<Placemark><name>{name}</name><LookAt><latitude>1</latitude></LookAt>"
    "<Point><coordinates> {lon}, {lat},0 </coordinates></Point></Placemark>",
    end="</Folder></kml>",
)
ELEMENTS = [
    {"type": "way", "id": n, "center": {"lat": lat, "lon": lon}, "tags": {"name": name}}
    for n, (name, (lat, lon)) in enumerate(PLACES.items())
]
AS_SAVED = {
    "X and Y": table("X,Y,fid,name", "{lon},{lat},{n},{name}"),
    "WKT": table("name,geom", "{name},POINT Z ({lon} {lat} 3)"),
    "WKT on a grid": table("name,shape", "{name},SRID=3006;POINT({grid[0]} {grid[1]})"),
    "one cell": table("Name,Coordinates", '{name},"{lat}, {lon}"'),
    "one cell, with letters": table("Name;Location", "{name};{lat}°N {lon}°E"),
    "one cell, in brackets": table("Name,Location", '{name},"({lat},{lon})"'),
    "one cell, with decimal commas": table("Name;GPS", "{name};{lat} {lon}").replace(b".", b","),
    "one cell, east first": table("Name,lon/lat", "{name},{lon}/{lat}"),
    "one cell, as in GeoJSON": table("Name,coordinates", '{name},"[{lon}, {lat}]"'),
    "degrees, then E": table("name,lat,lon", "{name},{lat} deg N,{lon} deg E"),
    "German": table("Name;Breitengrad;Längengrad", "{name};{lat};{lon}", "cp1252"),
    "UTF-16": table("name\tlat\tlon", "{name}\t{lat}\t{lon}", "utf-16"),
    "total": table("id,name,lat,lon", "{n},{name},{lat},{lon}", end="\n3,Total:,118.6,36.1"),
    "footer": table("name,lat,lon", "{name},{lat},{lon}", end="\n\nSource: the archive"),
    "Wikidata": table(
        "place,placeLabel,coord",
        "http://www.wikidata.org/entity/Q{n},{name},Point({lon} {lat})",
    ),
    "Overpass CSV": table("@id\t@lat\t@lon\tbuilding\tname", "{n}\t{lat}\t{lon}\tyes\t{name}"),
    "Overpass JSON": json.dumps({"elements": ELEMENTS}).encode(),
    "two ids": features(lambda name, n: {"id": f"way/{n}", "@id": f"way/{n}", "name": name}),
    "named grid": features(
        lambda name, n: {"NAMN": name},
        SWEREF,
        crs={"properties": {"name": "urn:ogc:def:crs:EPSG::3006"}},
    ),
    "workbook": workbook(
        ["Monuments"], [], ["Name", "Lat", "Lon"], *([name, *at] for name, at in PLACES.items())
    ),
    "KML": KML,
    "KMZ": zipped({"doc.kml": KML}),
    "GPX": table(
        '<gpx xmlns="http://www.topografix.com/GPX/1/1">',
        '<wpt lat="{lat}" lon="{lon}"><name>{name}</name></wpt>',
        end="</gpx>",
    ),
}
