"""Whether a place is fit to hold a store."""

from viewcone.shared.errors import BadInputError
from viewcone.shared.store import keys
from viewcone.shared.store.backend import Backend

# What systems leave in a folder that a person would call empty, hidden files aside.
LITTER = {
    "$RECYCLE.BIN",
    "#recycle",
    "@eaDir",
    "System Volume Information",
    "Thumbs.db",
    "desktop.ini",
    "lost+found",
}


def first_occupant(backend: Backend) -> str | None:
    """The name of something that stands in the way of a new store."""
    for name in backend.names(""):
        if f"{name}/" == keys.INCOMING:  # another process may be making this very store
            if not all(keys.is_own(keys.INCOMING + each) for each in backend.names(keys.INCOMING)):
                return name
        elif name not in LITTER and not name.startswith("."):
            return name
    return None


def require_conditional_writes(backend: Backend) -> None:
    """Some S3 servers ignore the condition, and two edits at once would then lose one."""
    key = keys.INCOMING + keys.token()
    try:
        honoured = (
            backend.put_if(key, b"first", None)
            and (first := backend.version(key))
            and not backend.put_if(key, b"second", None)
            and backend.put_if(key, b"third", first)
            and not backend.put_if(key, b"fourth", first)
        )
    finally:
        backend.delete(key)
    if not honoured:
        raise BadInputError(
            f"the server of {backend.location} ignores conditional writes (If-Match and "
            "If-None-Match), so edits could be lost: use one that honours them, such as MinIO"
        )
