"""Every error is `{"error": "..."}`, with the status that fits."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from agents.client import Refused
from ontology.errors import WaymootError, describe_faults
from xmpp.stanzas import TooLarge

STATUS_OF_CAUSE = {"forbidden": 403, "unknown": 404, "invalid": 422, "too much": 429, None: 503}
RETRY_AFTER = {"Retry-After": "2"}
MEANINGS = {
    400: "The body is not JSON.",
    401: "The token is missing, wrong or expired.",
    403: "The token's role may not do this, or the origin is not allowed.",
    404: "There is no such thing, as far as the caller may know.",
    413: "The body is too large.",
    422: "A field is wrong.",
    429: "A person's token asks too often.",
    503: "The society cannot answer just now. Trying again may help.",
}


class Error(BaseModel):
    error: str


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI `responses` for these error statuses.

    The schema is given by `$ref`, because with `model` an error would take the media type of its route's success.
    """
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    return {status: {"content": content, "description": MEANINGS[status]} for status in statuses}


def error(status: int, text: str, headers: Mapping[str, str] | None = None) -> Response:
    """An error response. Its JSON is ASCII, since the text may quote a field's name that is not valid Unicode."""
    usual = {401: {"WWW-Authenticate": "Bearer"}, 429: RETRY_AFTER, 503: RETRY_AFTER}.get(status, {})
    return Response(json.dumps({"error": text}), status, {**usual, **(headers or {})}, "application/json")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(_: Request, refusal: HTTPException) -> Response:
        return error(refusal.status_code, refusal.detail, refusal.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, found: RequestValidationError) -> Response:
        faults = found.errors()
        if faults[0]["type"] == "json_invalid":
            return error(400, f"the body is not JSON: {faults[0]['ctx']['error']}")
        if isinstance(found.body, bytes):
            return error(400, "send the body with the header Content-Type: application/json")
        return error(422, describe_faults([fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in faults]))

    @app.exception_handler(WaymootError)
    async def failed(_: Request, failure: WaymootError) -> Response:
        cause = failure.cause if isinstance(failure, Refused) else None
        return error(413 if isinstance(failure, TooLarge) else STATUS_OF_CAUSE[cause], str(failure))

    @app.exception_handler(Exception)
    async def unexpected(_: Request, failure: Exception) -> Response:
        return error(500, f"an unexpected {type(failure).__name__}; the web server's output has the details")
