#!/usr/bin/env python3
"""A checkout's latency while 64 anonymous connections send the costliest requests that we know of.

    crowd.py --titles 500000 --bookdesk target/release/bookdesk

`wrk` sends them from the same machine, each kind by itself and then all mixed, from one address and from 64.
The last row is with staff asking for import previews instead.
"""
import argparse
import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import quote

from catalogue import books
from library import Library, Server, barcode
from load import request, wrk

COMMON = ["life", "history", "love", "new", "world", "book", "man", "story", "war", "time", "american", "great", "house",
          "night", "death", "art", "last", "little"]
LONG_QUESTIONS = [question[:1000] for question in
                  ("a by " * 200, "Are " + ", ".join(COMMON * 12), " and ".join(COMMON * 9), "x " * 500, "life love " * 100)]


def search(query: str) -> str:
    return request(f"/api/search?{query}")


def form(path: str, body: str) -> str:
    return f"POST {path} HTTP/1.1\thost: localhost\tcontent-length: {len(body)}\t\t{body}\n"


KINDS = {
    "questions of 1,000 characters": [request("/api/ask", {"question": question}) for question in LONG_QUESTIONS],
    "long words and filters": [search(f"{name}={quote(' '.join(COMMON * 20)[:2000])}") for name in ("q", "author", "subject", "series", "audience")],
    "whole-catalogue scans": [search(query) for query in ("author=an", "sort=series&offset=10000", "q=of+the+and&sort=newest", "available=true&medium=dvd")],
    "pages of 1,000": [search(f"q={word}&limit=1000&offset=10000&sort=newest") for word in COMMON] + [search("limit=1000&offset=10000")],
    "topics and browsing": [search(f"about={quote(' '.join(COMMON[at:] * 9))}&medium=book") for at in range(9)] + [request("/browse?by=author&starting=q")],
    "wrong sign-ins": [form("/sign-in", f"card=M{card}&pin=0000") for card in range(500)],
    "wrong tokens and addresses": [request("/api/loans", token="unknown"), request("/nowhere"), request("/site.css"), request("/api/openapi.json")],
}


def checkouts(server: Server, seconds: int) -> list[float]:
    """Milliseconds, shortest first."""
    times, until = list[float](), time.monotonic() + seconds
    while time.monotonic() < until:
        copies = [barcode(len(times) % 400 * 10 + 5)]
        began = time.perf_counter()
        server.send("POST", "/api/checkout", json.dumps({"card": "M7", "barcodes": copies}))
        times.append((time.perf_counter() - began) * 1000)
        server.send("POST", "/api/return", json.dumps({"barcodes": copies}))
        time.sleep(0.02)
    return sorted(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--titles", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=20, help="of each row")
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as beside:
        library = Library(args.bookdesk, Path(folder) / "library.db")
        library.fill(books(args.titles, args.seed))
        library.run("search", "--about", "anything")
        token = library.run("token", "add", "bench")["token"]

        def measure(name: str, crowd: Callable[[Server], Any]) -> None:
            with library.serving("--public-url", "http://localhost") as server:
                server.headers["authorization"] = f"Bearer {token}"
                checkouts(server, 1)
                served = beside.submit(crowd, server)
                times = checkouts(server, args.seconds)
                median, worst = (times[int(len(times) * share)] for share in (0.5, 0.99))
                print(f"| {name} | {len(times)} | {median:.1f} | {worst:.1f} | {server.megabytes()} |", served.result() or "", flush=True)

        def flood(requests: list[str]) -> Callable[[Server], Any]:
            return lambda server: wrk(server.address, requests, 64, args.seconds)

        def previews(server: Server) -> str:
            staff, rows, count = Server(server.process, server.address), (Path(folder) / "titles.csv").read_text(), 0
            staff.headers, until = server.headers, time.monotonic() + args.seconds
            while time.monotonic() < until:
                count += bool(staff.send("POST", "/api/import?dry_run", rows))
            return f"{count} previews"

        print("| The crowd | Checkouts | Median ms | 99th percentile | MB |")
        measure("none", lambda _: None)
        for name, requests in KINDS.items():
            measure(name, flood(requests))
        mixed = [requests[turn % len(requests)] for turn in range(64) for requests in KINDS.values()]
        measure("all of those", flood(mixed))
        spread = [line.replace("\thost:", f"\tx-forwarded-for: 192.0.2.{at % 64}\thost:") for at, line in enumerate(mixed)]
        measure("all, from 64 addresses", flood(spread))
        measure("import previews", previews)


if __name__ == "__main__":
    main()
