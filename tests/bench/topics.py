#!/usr/bin/env python3
"""Search by topic: how often it finds a described book, and how long it takes in a large catalogue.

    topics.py found --encoder FOLDER --bookdesk target/release/bookdesk
    topics.py timed --titles 500000 --encoder FOLDER --bookdesk target/release/bookdesk

`found` scores the half of the descriptions that was set aside, unless `--half tuning`. `timed` gives every title a summary
of real sentences, and a random vector.
"""
import argparse
import csv
import gzip
import json
import random
import re
import sqlite3
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

from catalogue import DATA, books
from library import Library, Server

Rows = list[dict[str, str]]
FORMS = ("line", "whole")
COMMON = set(re.findall(r"\w+", """a about an and are as at be book but by for from had have he her his i in is it me my not of
    on or read remember she so that the their there they think this to was were what with"""))


def name(title: str) -> str:
    """What the editions of a book share."""
    main = re.sub(r"\(.*?\)", "", title.lower()).split(":")[0]
    return "".join(re.findall(r"\w", re.sub(r"^(the|an|a) ", "", main)))


def descriptions(half: str) -> Rows:
    with gzip.open(DATA / "described.jsonl.gz", "rt", encoding="utf-8") as file:
        return [one for one in map(json.loads, file) if zlib.crc32(name(one["title"]).encode()) % 2 == (half == "set-aside")]


def summarised() -> Rows:
    with gzip.open(DATA / "summaries.csv.gz", "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def load(library: Library, rows: Rows) -> None:
    with open(library.file.with_name("titles.csv"), "w", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    library.run("import", file.name)


def search(server: Server, **query: str) -> list[str]:
    return [work["title"] for work in json.loads(server.send("GET", f"/api/search?{urlencode(query)}"))["results"]]


def plain_bm25(rows: Rows) -> Callable[[str], list[str]]:
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE plain USING fts5(title, subjects, summary, tokenize = porter)")
    index.executemany("INSERT INTO plain VALUES (?, ?, ?)", [(row["title"], row["subjects"], row["summary"]) for row in rows])

    def first_ten(text: str) -> list[str]:
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", text.lower()) if word not in COMMON) or '""'
        return [row[0] for row in index.execute("SELECT title FROM plain WHERE plain MATCH ? ORDER BY rank LIMIT 10", [query])]

    return first_ten


def found(library: Library, args: argparse.Namespace) -> None:
    rows, asked = summarised(), descriptions(args.half)

    def score(label: str, first_ten: Callable[[str], list[str]]) -> None:
        hits = [sum(name(one["title"]) in map(name, first_ten(one[form])) for one in asked) for form in FORMS]
        print(f"| {label} |", " | ".join(f"{count / len(asked):.1%}" for count in hits), "|", flush=True)

    print(f"| In the first ten, of {len(asked)} | From a line | From a paragraph |")
    score("Plain BM25", plain_bm25(rows))
    load(library, rows)
    library.run("search", "--about", "anything")
    with library.serving() as server:
        score("By words", lambda text: search(server, about=text))
    began = time.perf_counter()
    library.run("meaning", "enable", "--from", args.encoder)
    seconds = time.perf_counter() - began
    with library.serving() as server:
        score("By meaning too", lambda text: search(server, about=text))
    print(f"{len(rows) / seconds:.0f} titles were encoded a second.")


def invent_vectors(library: Library, chance: random.Random) -> None:
    with sqlite3.connect(library.file) as db:
        ids = [row[0] for row in db.execute("SELECT id FROM titles")]
        vectors = ((id, 1 + id // 32, chance.randbytes(48), chance.randbytes(384)) for id in ids)
        db.executemany("INSERT INTO topic_vectors VALUES (?, ?, ?, ?)", vectors)
        db.executemany("INSERT INTO topic_word_signs VALUES (?, ?)", ((id, chance.randbytes(48 * 32)) for id in ids))
        db.execute("UPDATE topic_indexes SET up_to = ?1, revision = 1 + ?1 / 32 WHERE name = 'meaning'", [max(ids)])
    db.close()


def timed(library: Library, args: argparse.Namespace) -> None:
    chance, real = random.Random(args.seed), summarised()
    sentences = [sentence for row in real for sentence in re.split(r"(?<=\.) ", row["summary"])]

    def row(title: str, author: str) -> dict[str, str]:
        like = chance.choice(real)
        summary = " ".join(chance.choices(sentences, k=3))
        return {"title": title, "author": author, "subjects": like["subjects"], "audience": like["audience"], "summary": summary}

    library.run("meaning", "enable", "--from", args.encoder)
    load(library, [row(book["title"], book["author"]) for book in books(args.titles, args.seed)])
    began = time.perf_counter()
    library.run("search", "--about", "anything")
    print(f"The words were indexed in {time.perf_counter() - began:.1f} s.")
    invent_vectors(library, chance)
    asked = chance.sample(descriptions(args.half), 200)
    kinds = {
        "A line": [{"about": one["line"]} for one in asked],
        "A paragraph": [{"about": one["whole"]} for one in asked],
        "A line, for a child": [{"about": one["line"], "age": "8"} for one in asked],
        "A line, with a filter": [{"about": one["line"], "medium": "book"} for one in asked],
        "A line, with a filter that nothing passes": [{"about": one["line"], "medium": "dvd"} for one in asked],
        "Like a book": [{"like": f"title:{chance.randrange(1, args.titles // 2)}"} for _ in asked],
    }
    print("| Search | Median ms | 95th percentile | Peak MB |")
    with library.serving() as server:
        search(server, about="anything")
        for label, queries in kinds.items():
            times = []
            for query in queries:
                began = time.perf_counter()
                search(server, **query)
                times.append(1000 * (time.perf_counter() - began))
            times.sort()
            peak = int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
            print(f"| {label} | {times[100]:.1f} | {times[190]:.1f} | {peak} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["found", "timed"])
    parser.add_argument("--encoder", required=True, help="a folder with the encoder's files")
    parser.add_argument("--half", choices=["set-aside", "tuning"], default="set-aside")
    parser.add_argument("--titles", type=int, default=50_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        library = Library(args.bookdesk, Path(folder) / "library.db")
        library.run("init")
        library.run("settings", "--backup-folder", "")
        {"found": found, "timed": timed}[args.measure](library, args)


if __name__ == "__main__":
    main()
