"""Syncing a folder, and looking at what the catalogue then holds."""


def sync(viewcone, folder, *options, **expected):
    [report] = viewcone.json("ingest", "--sync", folder, *options)
    counts = {it: report[it] for it in ("added", "removed", "moved", "replaced") if report[it]}
    assert counts == expected
    return report


def photos(viewcone):
    return {it["photo"].partition("/photos/")[2]: it for it in viewcone.json("photos")}


def names(viewcone):
    return {landmark["name"]: landmark["id"] for landmark in viewcone.json("landmarks")}


def retag(path, note=b"five stars"):
    """Change only a JPEG's metadata."""
    data = path.read_bytes()
    path.write_bytes(data[:2] + b"\xff\xfe" + (len(note) + 2).to_bytes(2) + note + data[2:])


def evict(path):
    """As iCloud does."""
    path.with_name(f".{path.name}.icloud").write_bytes(b"bplist00")
    path.unlink()
