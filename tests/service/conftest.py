"""The demo, served by the binary that BOOKDESK names."""
import os
import re
import subprocess
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class OpenLibrary(BaseHTTPRequestHandler):
    """Has one book. It stands in for the model hub too, so that no test asks a real service."""

    def do_GET(self) -> None:
        book = b'{"ISBN:9780141442372": {"title": "Kim", "authors": [{"name": "Rudyard Kipling"}]}, "description": "A spy."}'
        self.send_response(200)
        self.end_headers()
        self.wfile.write(book)

    def do_POST(self) -> None:
        """As a slow language model."""
        self.rfile.read(int(self.headers["content-length"]))
        time.sleep(4)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"choices": [{"message": {"content": "Dogs are welcome."}}]}')

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture(scope="session")
def services() -> dict[str, str]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), OpenLibrary)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return dict.fromkeys(["BOOKDESK_OPENLIBRARY_URL", "HF_ENDPOINT"], f"http://127.0.0.1:{server.server_port}")


@pytest.fixture
def demo(services: dict[str, str], request: pytest.FixtureRequest) -> Iterator[SimpleNamespace]:
    """Its `url`, and the `password`, `pins` and `token` that it prints. A parameter is the name of its model."""
    if hasattr(request, "param"):
        services = services | {"BOOKDESK_BASE_URL": services["HF_ENDPOINT"], "BOOKDESK_MODEL": request.param}
    command = [os.environ.get("BOOKDESK", "target/debug/bookdesk"), "--demo", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=services) as server:
        said = ""
        while "token" not in said:
            line = server.stderr.readline()
            assert line, said
            said += line
        url, password, token = (re.search(rf"{before} (\S+)", said)[1] for before in ("Listening on", "password", "token"))
        yield SimpleNamespace(url=url, password=password, token=token, pins=dict(re.findall(r"card (\w+), PIN (\d+)", said)))
        server.terminate()
