"""What the server turns away at once: another site's page, a stranger, and a mistyped query."""

import re
import secrets
import socket
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from milp.service.settings import Settings, is_loopback

_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# The documentation starts from an inline script, and shows no user's text.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'"


class Guard:
    """Refuses foreign Host headers (DNS rebinding) and Origin headers (other sites' scripts)."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._names = set(settings.outside_names)
        if not is_loopback(settings.host):
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = policy
                headers["X-Content-Type-Options"] = "nosniff"
                headers["Cross-Origin-Resource-Policy"] = "same-origin"
                headers["Cache-Control"] = "no-cache"
            await send(message)

        reason = self._objection(scope)
        app = JSONResponse({"detail": reason}, 403) if reason else self._app
        await app(scope, receive, send_guarded)

    def _objection(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # Any port will do, since a tunnel changes it.
        name = re.sub(r":\d+$", "", host).strip("[]")
        if not (is_loopback(name) or name in self._names or name == scope["server"][0]):
            return "the Host header does not name this server (--allow-host adds a name)"
        if set(headers.getlist("origin")) - {f"http://{host}", f"https://{host}"}:
            return "the Origin header names another site"
        return None


_bearer = HTTPBearer(auto_error=False, description="The server's HCMILP_TOKEN, if it has one.")


async def require_token(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    token = request.app.state.service.settings.token
    if token and not (given and secrets.compare_digest(given.credentials.encode(), token.encode())):
        raise HTTPException(
            401,
            "this server needs its token, as Authorization: Bearer TOKEN",
            {"WWW-Authenticate": "Bearer"},
        )


async def refuse_unused_query(request: Request) -> None:
    """A mistyped or misplaced option would otherwise get the answer to another question."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            taken = f"takes {', '.join(known)}" if known else "takes none"
            raise HTTPException(422, f"unknown query parameter {name[:60]!r}: this route {taken}")
        if len(request.query_params.getlist(name)) > 1:
            raise HTTPException(422, f"the query parameter {name!r} is given more than once")
