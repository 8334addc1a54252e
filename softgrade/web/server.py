"""Running the application on the loopback address, as the one server of its folder of drafts."""

import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from softgrade.errors import SoftgradeError
from softgrade.text.files import remove_drafts, write_text
from softgrade.web.app import create_app
from softgrade.web.models import Models
from softgrade.web.workspace import Workspace

USUAL_PORT = 8357  # The same each time, so that a tab that was left open finds the server again.
_LOOPBACK = "127.0.0.1"


class AlreadyRunning(SoftgradeError):
    """Another server has this folder of drafts. `address` is its page."""

    def __init__(self, address: str) -> None:
        super().__init__(f"softgrade is already running at {address}: use that page, or stop it first")
        self.address = address


def serve(folder: Path, models: Models, port: int | None, on_listening: Callable[[str], None]) -> None:
    """Serves the page until the process is interrupted.

    Args:
        folder: where the drafts are kept. It is made if need be.
        models: they load in the background.
        port: None is the usual port or, if that is taken, any free one. 0 is any free one.
        on_listening: given the page's address, as soon as a browser can go there.

    Raises:
        AlreadyRunning: if another server has the folder.

    Example:
        serve(Path("drafts"), models, None, webbrowser.open)
    """
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    address_file = folder / "server.address"
    try:
        lock = FileLock(folder / "server.lock").acquire(blocking=False)  # The system frees it if the server is killed.
    except Timeout:
        if not address_file.exists():
            raise SoftgradeError(f"another softgrade is just starting on the drafts in {folder}") from None
        raise AlreadyRunning(address_file.read_text("utf-8")) from None

    with lock, _listen(port) as listener:
        remove_drafts(folder)
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        write_text(address_file, address)
        config = uvicorn.Config(
            create_app(Workspace(folder, models)),
            log_level="warning",
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        on_listening(address)
        uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError:
        if port is None:
            return _listen(0)
        raise SoftgradeError(f"cannot use port {port}, which is taken or not allowed: choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # A short answer is not held back to fill a packet.
    return listener
