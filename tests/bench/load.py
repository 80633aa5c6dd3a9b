#!/usr/bin/env python3
"""The server under `wrk`: searches beside Meilisearch, and then a minute of mixed work.

    load.py --titles 500000 --bookdesk target/release/bookdesk

The searches are those of search.py, slips and all. The mix is 60% searches, 20% availability, 15% questions and 5%
loans and returns, in a library with a long history. `wrk` runs on the same machine.
"""
import argparse
import json
import random
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import search
from catalogue import Book, books, main_title
from library import Library, barcode

# Sends the requests of a file in turn, each being a line with tabs for its line breaks.
SCRIPT = r"""
local requests, sent = {}, 0
function init(args) for line in io.lines(args[1]) do requests[#requests + 1] = line:gsub("\t", "\r\n") end end
function request() sent = sent % #requests + 1; return requests[sent] end
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"per_second": %.0f, "p50_ms": %.1f, "p99_ms": %.1f, "errors": %d}', summary.requests * 1e6 / summary.duration,
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, e.connect + e.read + e.write + e.status + e.timeout))
end
"""


def request(path: str, body: object = None, token: str = "") -> str:
    text = "" if body is None else json.dumps(body)
    bearer = f"authorization: Bearer {token}\t" if token else ""
    return f"{'POST' if text else 'GET'} {path} HTTP/1.1\thost: localhost\t{bearer}content-length: {len(text)}\t\t{text}\n"


def wrk(address: str, requests: list[str], connections: int, seconds: int) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        script, file = Path(folder) / "script.lua", Path(folder) / "requests"
        script.write_text(SCRIPT)
        file.write_text("".join(requests))
        command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s", "-s", str(script), f"http://{address}", "--", str(file)]
        return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()[-1])


def mix(catalogue: list[Book], words: list[str], token: str, seed: int) -> Iterator[str]:
    """Each copy is lent or returned once, so that no request is refused."""
    rng, count = random.Random(seed), len(catalogue)
    titles = [main_title(book) for book in catalogue if book["popular"]]
    for turn in range(count // 10 - 100):
        batch = [request(f"/api/search?limit=10&q={quote(rng.choice(words))}") for _ in range(24)]
        batch += [request(f"/api/availability/work:{rng.randint(1, count * 9 // 10)}") for _ in range(8)]
        batch += [request("/api/ask", {"question": f"Can I borrow {rng.choice(titles)} today? If not, when?"}) for _ in range(6)]
        batch.append(request("/api/checkout", {"card": f"M{turn}", "barcodes": [barcode(turn * 10 + 5)]}, token))
        batch.append(request("/api/return", {"barcodes": [barcode(turn * 10 + 1)]}, token))
        yield from rng.sample(batch, len(batch))
        if turn == 10_000:
            return


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--titles", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--seconds", type=int, default=60, help="of the mix; each engine's searches get a third of it")
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    catalogue = books(args.titles, args.seed)
    words = [text for _, text, _ in search.queries(catalogue, 1000, args.seed)]

    def searches(name: str, address: str, path: str) -> None:
        requests = [request(f"{path}?limit=10&q={quote(text)}") for text in words]
        print(name, wrk(address, requests, args.connections, args.seconds // 3), flush=True)

    with tempfile.TemporaryDirectory() as folder:
        library, figures = Library(args.bookdesk, Path(folder) / "library.db"), dict[str, Any]()
        library.fill(catalogue)
        token = library.run("token", "add", "bench")["token"]
        with search.meilisearch(catalogue, Path(folder), "", figures):
            searches(f"Meilisearch {figures['version']}", f"127.0.0.1:{figures['port']}", "/indexes/books/search")
        with library.serving() as server:
            searches("bookdesk", server.address, "/api/search")
            requests, memory, done = list(mix(catalogue, words, token, args.seed)), list[int](), threading.Event()

            def watch() -> None:
                while not done.wait(args.seconds / 6):
                    memory.append(server.megabytes())

            threading.Thread(target=watch, daemon=True).start()
            print("mix", wrk(server.address, requests, args.connections, args.seconds), "MB:", memory)
            done.set()


if __name__ == "__main__":
    main()
