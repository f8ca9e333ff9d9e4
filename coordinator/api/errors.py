"""Every error has one shape, which is that of Google's APIs."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from viewcone.coordinator.actions.keys import Role
from viewcone.shared.errors import (
    BadInputError,
    ConflictError,
    NotFoundError,
    OutOfScopeError,
    StaleError,
    UnavailableError,
    ViewconeError,
)
from viewcone.shared.names import printable

log = logging.getLogger(__name__)

CODES = {
    StaleError: 412,
    OutOfScopeError: 403,
    BadInputError: 400,
    NotFoundError: 404,
    ConflictError: 409,
    UnavailableError: 503,
}
STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    405: "UNIMPLEMENTED",
    408: "DEADLINE_EXCEEDED",
    409: "FAILED_PRECONDITION",
    412: "FAILED_PRECONDITION",
    413: "INVALID_ARGUMENT",
    415: "INVALID_ARGUMENT",
    429: "RESOURCE_EXHAUSTED",
    499: "CANCELLED",
    503: "UNAVAILABLE",
}
LONGEST_MESSAGE = 1000


class Problem(BaseModel):
    code: int = Field(description="The HTTP status.")
    status: str = Field(description="Google's name for it, such as `NOT_FOUND`.")
    message: str = Field(description="The cause, in English.")


class ErrorReply(BaseModel):
    error: Problem = Field(description="What went wrong.")


def too_many(cause: str, retry_after_s: int) -> HTTPException:
    message = f"{cause}: try again in {retry_after_s} s"
    return HTTPException(429, message, {"Retry-After": str(retry_after_s)})


def handle_errors(app: FastAPI) -> None:
    for kind in (ViewconeError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _reply)


async def _reply(request: Request, error: Exception) -> JSONResponse:
    code, message, headers = _described(request, error)
    # Such an error's message may name the server's folders and hosts.
    if code >= 500 and isinstance(error, ViewconeError) and not _is_admin(request):
        log.warning("%s", message)
        message = "the server cannot answer now; its log says why"
    status = STATUSES.get(code, "INTERNAL")
    problem = Problem(code=code, status=status, message=printable(message[:LONGEST_MESSAGE]))
    return JSONResponse(ErrorReply(error=problem).model_dump(), code, headers)


def _is_admin(request: Request) -> bool:
    return hasattr(request.state, "key") and request.state.key.role is Role.ADMIN


def _described(request: Request, error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    match error:
        case HTTPException(status_code=404 | 405):
            cause = f"there is no route {request.method} {request.url.path}: see /docs"
            return error.status_code, cause, error.headers
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():
            return 400, _first_fault(error.errors()), None
        case ViewconeError():
            code = next((code for kind, code in CODES.items() if isinstance(error, kind)), 500)
            return code, str(error), {"Retry-After": "5"} if code == 503 else None
    return 500, f"unexpected {type(error).__name__}: see the server's log", None


def _first_fault(faults: Sequence[Any]) -> str:
    fault = faults[0]
    if fault["type"] == "json_invalid":
        return f"the body is not JSON: {fault['ctx']['error']} at character {fault['loc'][1]}"
    if fault["loc"] == ("body",) and isinstance(fault["input"], bytes):
        return "the body must be JSON, with the header Content-Type: application/json"
    place = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    if "Expected UploadFile" in fault["msg"]:
        return f"{place}: this must be a file with a name, as in curl -F {fault['loc'][1]}=@FILE"
    return f"{place}: {fault['msg'].removeprefix('Value error, ')}"
