"""What is known of the folders and names that other programs make."""

import re
import unicodedata
from enum import Enum, auto
from functools import cache


class Role(Enum):
    HOUSEKEEPING = auto()  # a file or folder with no photo of a person's own: copies and previews
    WRAPPER = auto()  # the folders between an export's top and its albums
    NO_ALBUM = auto()  # it lies among the albums, and names no landmark
    EDITED = auto()  # ends an edited copy's stem
    MOTION = auto()  # ends the stem of a Live Photo's video


_GOOGLE = r"(google\s((ph|f)oto[^/\s]*|kuvat|фото|フォト|포토|相簿|相册)|(zdjęcia|fotky)\sgoogle)"

# Regular expressions, in lower case. One for a folder may start with the folder above it.
_KNOWN: list[tuple[str, Role, str]] = [
    ("any", Role.HOUSEKEEPING, r"\.[^/]*"),
    ("Linux", Role.HOUSEKEEPING, r"lost\+found"),
    ("macOS", Role.HOUSEKEEPING, r"__macosx|backups\.backupdb|network trash folder"),
    ("Windows", Role.HOUSEKEEPING, r"\$recycle\.bin|recycler|system volume information"),
    ("Windows", Role.HOUSEKEEPING, r"desktop\.ini|(eh)?thumbs\.db|found\.\d{3}"),
    ("Synology", Role.HOUSEKEEPING, r"#recycle|#snapshot|@(eadir|sharesnap|tmp|syno[^/]*)"),
    ("QNAP", Role.HOUSEKEEPING, r"@(recently-snapshot|recycle|transcode|__thumb)"),
    ("NetApp", Role.HOUSEKEEPING, r"~snapshot"),
    ("ASUSTOR", Role.HOUSEKEEPING, r"(#|network )recycle bin"),
    ("Buffalo", Role.HOUSEKEEPING, r"trashbox"),
    (
        "Apple Photos, iPhoto and Aperture",
        Role.HOUSEKEEPING,
        r"[^/]*\.(photos|photo|migratedphoto|ap)library/(?!(originals|masters)$)[^/]+",
    ),
    ("Apple's sync to devices", Role.HOUSEKEEPING, r"ipod photo cache"),
    ("Lightroom", Role.HOUSEKEEPING, r"[^/]*\.(lrdata|lrcat-data)"),
    ("Capture One", Role.HOUSEKEEPING, r"(captureone|[^/]*\.cocatalog)/cache"),
    ("Sony's cameras", Role.HOUSEKEEPING, r"m4root/thmbnl"),
    (
        "Google Takeout",
        Role.HOUSEKEEPING,
        _GOOGLE + r"/(trash|bin|papierkorb|corbeille|papelera|cestino|prullenbak|papperskorg|kosz)",
    ),
    ("Google Takeout", Role.WRAPPER, r"(takeout[^/]*/)*" + _GOOGLE),
    (
        "Google Takeout",
        Role.NO_ALBUM,
        _GOOGLE + r"/(((ph|f)oto\S*|bilder|billeder|zdjęcia|kuvat|фото) (\w{1,8} )?\d{4}( г\.)?"
        r"|\d{4} ?[年년][^/]{0,4}|archiv[eo]?|archivio|arkiv|failed videos|untitled(\(\d+\))?)",
    ),
    (
        "Google Takeout",
        Role.EDITED,
        r"-(edited|effects|smile|mix|bearbeitet|modifié|(ha )?editad[oa]|editat|modificato|bewerkt"
        r"|redigerad|redigeret|redigert|muokattu|edytowane|upraven[oé]|szerkesztett|düzenlendi"
        r"|измененный|編集済み|수정됨|편집|已修改|已編輯|编辑)",
    ),
    ("iCloud's downloaders", Role.MOTION, r"_hevc|\.(heic|jpe?g)"),
    ("Apple Photos", Role.MOTION, r"(?<=-[0-9a-f]{12})_3"),
]


def folded(name: str) -> str:
    """As names are compared: macOS takes accents apart, and cameras write in capitals."""
    return unicodedata.normalize("NFC", name).lower()


def has_role(role: Role, name: str, above: str = "") -> bool:
    """`above` is the name of the folder that holds it."""
    fits = _pattern(role).fullmatch
    return bool(fits(folded(name)) or fits(folded(f"{above}/{name}")))


def without_ending(role: Role, stem: str) -> str:
    return _pattern(role).sub("", folded(stem))


@cache
def _pattern(role: Role) -> re.Pattern[str]:
    known = "|".join(pattern for _, its_role, pattern in _KNOWN if its_role is role)
    return re.compile(f"(?:{known})$")
