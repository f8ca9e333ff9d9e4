"""The words of the visitor's screens, in the best language that there is a file for."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from fastapi import Request
from fastapi.responses import JSONResponse
from pydantic import TypeAdapter, ValidationError

from viewcone.shared.errors import BadInputError
from viewcone.shared.recognizer.languages import best_language, tags_among

_PHRASES = TypeAdapter(dict[str, str])


def phrase_route(*folders: Path | None) -> Callable[[Request], JSONResponse]:
    """Each folder has files such as `fr.json`. A later folder's phrases replace an earlier's."""
    books: dict[str, dict[str, str]] = defaultdict(dict, en={})
    for folder in filter(None, folders):
        for path in sorted(it for it in folder.iterdir() if it.suffix == ".json"):
            for tag in tags_among([path.stem]):
                books[tag] |= _read(path)

    def reply(request: Request) -> JSONResponse:
        wanted = tags_among(request.query_params.get("language", "").split(","))
        language = best_language(wanted, books) or "en"
        return JSONResponse({"language": language, "phrases": books[language]})

    return reply


def _read(path: Path) -> dict[str, str]:
    try:
        return _PHRASES.validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else "not UTF-8"
        raise BadInputError(f"{path} must map English phrases to translations: {cause}") from None
