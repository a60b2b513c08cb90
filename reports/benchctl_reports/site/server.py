"""Serves a site on loopback. `asv preview` would listen on every interface."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchctl import UsageError


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # The site may be rebuilt while it is served.
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    """Serves the site in `folder` from a thread, until closed. Port 0 picks a free port."""

    def __init__(self, folder: Path, port: int = 0) -> None:
        handler = functools.partial(_Handler, directory=str(folder.absolute() / "html"))
        try:
            super().__init__(("127.0.0.1", port), handler)
        except OSError as error:
            raise UsageError(
                f"cannot listen on port {port}: {error.strerror}", "Choose another with --port."
            ) from error
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news, and a traceback would deface the TUI."""

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def __exit__(self, *_: object) -> None:
        self.close()
