"""One chat completion from an OpenAI-compatible server, with its failures as one-line errors."""

import http.client
import ipaddress
import json
import os
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from softgrade.errors import SoftgradeError, warn

KEY = "SOFTGRADE_API_KEY"  # Not a provider's own variable, whose key would then go to any server that is named.
TIMEOUT = "SOFTGRADE_ENDPOINT_TIMEOUT"
_SECONDS_FOR_A_REPLY = 120
_BUSY = (408, 429, 500, 502, 503, 504)
_WAITS = (1, 4, 15, 30)  # Seconds before each new try, unless the server says how long.
_LONGEST_WAIT = 60
_LARGEST_REPLY = 10**6  # Bytes.

Message = dict[str, str]


@dataclass(frozen=True)
class Destination:
    """Where the text goes.

    Attributes:
        url: that of the chat completions.
        server: its scheme, host and port, to show to the user.
        is_local: whether that is this machine.

    >>> Destination.of("localhost:11434")
    Destination(url='http://localhost:11434/v1/chat/completions', server='http://localhost:11434', is_local=True)
    """

    url: str
    server: str
    is_local: bool

    @classmethod
    def of(cls, address: str) -> "Destination":
        """From an address as people give it: with or without its scheme, /v1 and /chat/completions."""
        address = address.strip()
        has_scheme = "://" in address
        try:
            parts = urlsplit(address if has_scheme else f"http://{address}")
            is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_valid = False
        # The address is not repeated in these messages, since it may hold a password.
        if not is_valid or not address.isascii() or len(address.split()) > 1:
            raise SoftgradeError("--endpoint must be a web address, such as http://localhost:11434/v1")
        if "@" in parts.netloc:
            raise SoftgradeError(f"--endpoint must not hold a name or password: put the key in {KEY}")
        is_local = _is_this_machine(parts.hostname or "")
        scheme = parts.scheme if has_scheme or is_local else "https"
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        url = parts._replace(scheme=scheme, path=f"{path}/chat/completions", fragment="").geturl()
        return cls(url, f"{scheme}://{parts.netloc}", is_local)


class Reply(NamedTuple):
    text: str
    ended: bool  # False if the server cut it off.


class _Busy(Exception):
    """A failure that may pass."""

    def __init__(self, problem: str, retry_after: str = "") -> None:
        super().__init__(problem)
        self.seconds = int(retry_after) if retry_after.isdecimal() else None


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """The text and the key go to the address that the user named, and nowhere else."""

    def redirect_request(self, *_: Any) -> None:
        return None


class Client:
    """Asks one model on one server. The key is read from the environment for each call, and is kept nowhere.

    For example, `Client(Destination.of("localhost:8080"), "smollm2").complete(messages, max_tokens=60)`.
    """

    def __init__(self, destination: Destination, model: str) -> None:
        self._destination, self._model = destination, model
        seconds = os.environ.get(TIMEOUT) or str(_SECONDS_FOR_A_REPLY)
        if not seconds.replace(".", "", 1).isdecimal() or not 0 < float(seconds) <= 86_400:
            raise SoftgradeError(f"{TIMEOUT} must be a number of seconds, up to a day, not {seconds!r}")
        self._timeout = float(seconds)
        # A proxy that is set for the web must not be given text that was meant to stay on this machine.
        proxies = urllib.request.ProxyHandler({} if destination.is_local else None)
        self._opener = urllib.request.build_opener(proxies, _NoRedirects)
        if _key() and not destination.is_local and destination.server.startswith("http:"):
            warn(f"the key in {KEY} goes to {destination.server} unencrypted: use https if the server has it")

    def complete(self, messages: list[Message], **settings: Any) -> Reply:
        """The model's next message. `settings` are the API's, such as `max_tokens`. A busy server is tried again."""
        body = json.dumps({"model": self._model, "messages": messages, "stream": False, **settings}).encode()
        waits, has_timed_out = list(_WAITS), False
        while True:
            try:
                return self._parse(self._post(body))
            except TimeoutError:
                if has_timed_out:  # The first may have been spent on loading the model.
                    raise self._failure(f"gave no reply within {self._timeout:g} s: {TIMEOUT} can allow more") from None
                has_timed_out = True
            except _Busy as busy:
                if not waits or (busy.seconds or 0) > _LONGEST_WAIT:
                    raise self._failure(f"{busy}: try again later") from None
                usual = waits.pop(0)
                time.sleep(usual if busy.seconds is None else busy.seconds)

    def _post(self, body: bytes) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": "softgrade"}
        if key := _key():
            headers["Authorization"] = f"Bearer {key}"
        request = urllib.request.Request(self._destination.url, body, headers)
        deadline = time.monotonic() + self._timeout
        try:
            try:
                response = self._opener.open(request, timeout=self._timeout)
            except urllib.error.HTTPError as refusal:
                with refusal:
                    raise self._refused(refusal) from None
            with response:
                return self._read(response, deadline)
        except urllib.error.URLError as error:
            if isinstance(error.reason, TimeoutError):
                raise error.reason from None
            reason = getattr(error.reason, "strerror", None) or error.reason
            raise self._failure(f"cannot be reached ({reason}): check the address, and that it is running") from None
        except TimeoutError:
            raise
        except (OSError, http.client.HTTPException):
            raise _Busy("broke off its reply") from None

    def _read(self, response: http.client.HTTPResponse, deadline: float) -> bytes:
        data = b""
        while piece := response.read1(2**16):
            data += piece
            if time.monotonic() > deadline:
                raise TimeoutError
            if len(data) > _LARGEST_REPLY:
                raise self._failure("sent a reply that is far too long")
        if response.length:  # The bytes that it promised and did not send.
            raise http.client.IncompleteRead(data)
        return data

    def _parse(self, data: bytes) -> Reply:
        try:
            choice = json.loads(data)["choices"][0]
            content = choice["message"].get("content") or ""
            text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
            return Reply(text, ended=choice.get("finish_reason") not in ("length", "content_filter"))
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = f"did not answer with a chat completion{_explanation(data)}"
            raise self._failure(f"{problem}: its address usually ends in /v1") from None

    def _refused(self, refusal: urllib.error.HTTPError) -> Exception:
        answer = f"answered {refusal.code}{_explanation(refusal.read(2**16))}"
        if refusal.code in _BUSY:
            return _Busy(answer, refusal.headers.get("Retry-After", ""))
        if refusal.code in (401, 403):
            return self._failure(f"{answer}: put a key that it accepts in {KEY}")
        if refusal.code == 404:
            return self._failure(f"{answer}: check --model, and the address, which usually ends in /v1")
        if refusal.code < 400:
            return self._failure("redirects to another address, which softgrade does not follow: name that one")
        return self._failure(answer)

    def _failure(self, problem: str) -> SoftgradeError:
        return SoftgradeError(f"the server at {self._destination.server} {problem}")


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified  # Servers often print 0.0.0.0 as their address.


def _key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise SoftgradeError(f"{KEY} has a character that no key has: copy it again")
    return key


def _explanation(data: bytes) -> str:
    """The server's own words for an error, in brackets. Some servers repeat the key in them."""
    try:
        said = json.loads(data)
        said = said.get("error") or said.get("detail") or said["message"]
        words = str(said["message"] if isinstance(said, dict) else said)
    except (ValueError, LookupError, AttributeError):
        return ""
    if key := _key():
        words = words.replace(key, "[the key]")
    return f" ({' '.join(words.split())[:200]})"
