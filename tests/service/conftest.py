"""The demo, served by the binary that BOOKDESK names."""
import os
import re
import subprocess
from collections.abc import Iterator
from types import SimpleNamespace

import pytest


@pytest.fixture
def demo() -> Iterator[SimpleNamespace]:
    """Its `url`, and the `password`, `pins` and `token` that it prints."""
    command = [os.environ.get("BOOKDESK", "target/debug/bookdesk"), "--demo", "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env={}) as server:
        said = ""
        while "token" not in said:
            line = server.stderr.readline()
            assert line, said
            said += line
        url, password, token = (re.search(rf"{before} (\S+)", said)[1] for before in ("Listening on", "password", "token"))
        yield SimpleNamespace(url=url, password=password, token=token, pins=dict(re.findall(r"card (\w+), PIN (\d+)", said)))
        server.terminate()
