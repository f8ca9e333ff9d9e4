"""Replies that a client may keep, provided that it asks each time whether they still hold."""

import hashlib
import re

from fastapi import Request, Response

# A proxy that compresses a reply makes its tag weak, or appends the coding's name to it.
_ENTITY_TAG = re.compile(r'\s*(?:W/)?"?(.*?)(?:-(?:gzip|zstd|br|deflate))?"?\s*')

NOT_MODIFIED: dict[int | str, dict] = {
    304: {"description": "The reply is the same as the one whose `ETag` is in `If-None-Match`"}
}


def tags_in(header: str) -> set[str]:
    return {found[1] for each in header.split(",") if (found := _ENTITY_TAG.fullmatch(each))}


def revalidated(request: Request, content: bytes, media_type: str) -> Response:
    tag = hashlib.sha256(content).hexdigest()[:16]
    headers = {"ETag": f'"{tag}"', "Cache-Control": "private, no-cache"}
    if tags_in(request.headers.get("if-none-match", "")) & {tag, "*"}:
        return Response(None, 304, headers)
    return Response(content, 200, headers, media_type)
