"""What keeps a web page elsewhere from reading drafts or starting work, and an upload within its limit."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 50 * 10**6  # Bytes.
_LARGEST_OTHER_BODY = 10**6
_UPLOAD_PATH = "/api/drafts"

_RESPONSE_HEADERS = {
    # Even if markup got into the page, it could run no script and load nothing from elsewhere.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guards:
    """Middleware that refuses a request before its body is read: `app.add_middleware(Guards)`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = None
        if scope["type"] == "http":
            refusal = _if_from_elsewhere(scope) or _if_too_large(scope)
        await (refusal or self._app)(scope, receive, send_with_headers)


def _if_from_elsewhere(scope: Scope) -> JSONResponse | None:
    headers = Headers(scope=scope)
    port = scope["server"][1]
    ending = "" if port == 80 else f":{port}"
    host = headers.get("host", "").lower()
    # Another name can be made to point at this machine, and its pages would then count as our own.
    if host not in (f"127.0.0.1{ending}", f"localhost{ending}"):
        return _refusal(403, f"softgrade answers only at http://127.0.0.1{ending}")

    has_other_origin = headers.get("origin", f"http://{host}") != f"http://{host}"
    # A picture or a link sends no Origin, but the browser says whose it is. A link may lead to the page itself.
    is_from_other_site = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if has_other_origin or (is_from_other_site and scope["path"] != "/"):
        return _refusal(403, "softgrade answers only its own page, and programs on this computer")
    return None


def _if_too_large(scope: Scope) -> JSONResponse | None:
    headers = Headers(scope=scope)
    if "transfer-encoding" in headers:
        return _refusal(411, "the request needs a Content-Length")
    most = LARGEST_UPLOAD if scope["path"] == _UPLOAD_PATH else _LARGEST_OTHER_BODY
    if int(headers.get("content-length", 0)) > most:
        return _refusal(413, f"that is over the limit of {most // 10**6} MB: split it into parts")
    return None


def _refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"detail": message}, status)
