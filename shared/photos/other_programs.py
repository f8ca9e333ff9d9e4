"""What is known of the folders and names that other programs make."""

import re
import unicodedata
from enum import Enum, auto
from functools import cache


class NameRole(Enum):
    HOUSEKEEPING = auto()  # a file or folder with no photo of a person's own: copies and previews
    WRAPPER = auto()  # the folders between an export's top and its albums
    NO_ALBUM = auto()  # it lies among the albums, and names no landmark
    EDITED = auto()  # ends an edited copy's stem
    MOTION = auto()  # ends the stem of a Live Photo's video


_GOOGLE = r"(google\s((ph|f)oto[^/\s]*|kuvat|фото|フォト|포토|相簿|相册)|(zdjęcia|fotky)\sgoogle)"

# Regular expressions, in lower case. One for a folder may start with the folder above it.
_KNOWN: list[tuple[str, NameRole, str]] = [
    ("any", NameRole.HOUSEKEEPING, r"\.[^/]*"),
    ("Linux", NameRole.HOUSEKEEPING, r"lost\+found"),
    ("macOS", NameRole.HOUSEKEEPING, r"__macosx|backups\.backupdb|network trash folder"),
    ("Windows", NameRole.HOUSEKEEPING, r"\$recycle\.bin|recycler|system volume information"),
    ("Windows", NameRole.HOUSEKEEPING, r"desktop\.ini|(eh)?thumbs\.db|found\.\d{3}"),
    ("Synology", NameRole.HOUSEKEEPING, r"#recycle|#snapshot|@(eadir|sharesnap|tmp|syno[^/]*)"),
    ("QNAP", NameRole.HOUSEKEEPING, r"@(recently-snapshot|recycle|transcode|__thumb)"),
    ("NetApp", NameRole.HOUSEKEEPING, r"~snapshot"),
    ("ASUSTOR", NameRole.HOUSEKEEPING, r"(#|network )recycle bin"),
    ("Buffalo", NameRole.HOUSEKEEPING, r"trashbox"),
    (
        "Apple Photos, iPhoto and Aperture",
        NameRole.HOUSEKEEPING,
        r"[^/]*\.(photos|photo|migratedphoto|ap)library/(?!(originals|masters)$)[^/]+",
    ),
    ("Apple's sync to devices", NameRole.HOUSEKEEPING, r"ipod photo cache"),
    ("Lightroom", NameRole.HOUSEKEEPING, r"[^/]*\.(lrdata|lrcat-data)"),
    ("Capture One", NameRole.HOUSEKEEPING, r"(captureone|[^/]*\.cocatalog)/cache"),
    ("Sony's cameras", NameRole.HOUSEKEEPING, r"m4root/thmbnl"),
    (
        "Google Takeout",
        NameRole.HOUSEKEEPING,
        _GOOGLE + r"/(trash|bin|papierkorb|corbeille|papelera|cestino|prullenbak|papperskorg|kosz)",
    ),
    ("Google Takeout", NameRole.WRAPPER, r"(takeout[^/]*/)*" + _GOOGLE),
    (
        "Google Takeout",
        NameRole.NO_ALBUM,
        _GOOGLE + r"/(((ph|f)oto\S*|bilder|billeder|zdjęcia|kuvat|фото) (\w{1,8} )?\d{4}( г\.)?"
        r"|\d{4} ?[年년][^/]{0,4}|archiv[eo]?|archivio|arkiv|failed videos|untitled(\(\d+\))?)",
    ),
    (
        "Google Takeout",
        NameRole.EDITED,
        r"-(edited|effects|smile|mix|bearbeitet|modifié|(ha )?editad[oa]|editat|modificato|bewerkt"
        r"|redigerad|redigeret|redigert|muokattu|edytowane|upraven[oé]|szerkesztett|düzenlendi"
        r"|измененный|編集済み|수정됨|편집|已修改|已編輯|编辑)",
    ),
    ("iCloud's downloaders", NameRole.MOTION, r"_hevc|\.(heic|jpe?g)"),
    ("Apple Photos", NameRole.MOTION, r"(?<=-[0-9a-f]{12})_3"),
]


def folded(name: str) -> str:
    """As names are compared: macOS takes accents apart, and cameras write in capitals."""
    return unicodedata.normalize("NFC", name).lower()


def has_role(role: NameRole, name: str, above: str = "") -> bool:
    """`above` is the name of the folder that holds it."""
    fits = _pattern(role).fullmatch
    return bool(fits(folded(name)) or fits(folded(f"{above}/{name}")))


def without_ending(role: NameRole, stem: str) -> str:
    return _pattern(role).sub("", folded(stem))


@cache
def _pattern(role: NameRole) -> re.Pattern[str]:
    known = "|".join(pattern for _, its_role, pattern in _KNOWN if its_role is role)
    return re.compile(f"(?:{known})$")
