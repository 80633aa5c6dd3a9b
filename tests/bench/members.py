#!/usr/bin/env python3
"""What members ask, in their own words, put to a town library and graded.

    members.py --bookdesk target/release/bookdesk [--set FOLDER] [-- FLAGS FOR ask]
    members.py --bookdesk target/release/bookdesk --keep town.db        (only builds the library)

The library is the titles of summaries.csv.gz that have an author, on Monday 12 October 2026, and the set's
extra.csv, members.csv, loans.csv, holds.csv, information.txt and setup.txt (a command a line).
Each line of its questions.jsonl has `kind`, `ask` (a chat's turns; the last reply is graded), and any of:

    member   the card of whoever is signed in
    about    titles that `about` must hold; any other book there, unless it is in `may`, is wrong
    offers   titles, one of which must be among the first five of `about` and `suggestions`; or
    offers_where   {column: pattern}, which one of those five must match
    only_where     {column: pattern}; a book among those five that doesn't match is wrong
    says     patterns that the answer must all match
    never    patterns that make it wrong
    held     true if we have what is asked for, so that a denial is wrong

A reply is right, wrong (it misleads) or open (it doesn't settle the question). The questions are model-written and
model-labelled, and patterns are a coarse judge, so read the replies too. The last line is JSON.
"""
import argparse
import collections
import csv
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from catalogue import DATA

HERE = Path(__file__).resolve().parent
DENIAL = r"(n't|not) have (a|any) (book|title)|no \S+ edition|found nothing|nothing (by|on|called|about)|(n't|not) in (the|our) catalogue"
COLUMNS = ["isbn", "title", "author", "year", "series", "series_number", "subjects", "audience", "medium", "language",
           "shelf", "copies", "summary"]
Row = dict[str, str]


def key(title: str) -> str:
    return re.sub(r"\W", "", re.sub(r"^(the|an?) |\(.*?\)|:.*", "", title.lower()))


def stock(folder: Path) -> list[Row]:
    with open(folder / "extra.csv", encoding="utf-8") as file:
        extra = list(csv.DictReader(file))
    replaced = {key(row["title"]) for row in extra}
    with gzip.open(DATA / "summaries.csv.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["author"] and key(row["title"]) not in replaced] + extra
    return [row | {"medium": row.get("medium") or "book"} for row in rows]


def grade(question: dict[str, Any], reply: dict[str, Any], rows: dict[str, list[Row]]) -> str:
    def fits(book: dict[str, Any], wanted: dict[str, str]) -> bool:
        same = [row for row in rows.get(key(book["title"]), []) if row["medium"] == book["medium"]]
        return any(all(re.search(p, row.get(c) or "", re.IGNORECASE) for c, p in wanted.items()) for row in same)

    def titles(field: str) -> set[str]:
        return {key(title) for title in question.get(field, [])}

    text, five = reply["answer"].replace("’", "'"), (reply["about"] + reply["suggestions"])[:5]
    about, where = {key(book["title"]) for book in reply["about"]}, question.get("offers_where")
    fitting = {key(book["title"]) for book in five if where and fits(book, where)}
    if (about - titles("about") - titles("may") - titles("offers") - fitting
            or any(re.search(pattern, text, re.IGNORECASE) for pattern in question.get("never", []))
            or ("only_where" in question and not all(fits(book, question["only_where"]) for book in five))):
        return "wrong"
    offered = bool(fitting or titles("offers") & {key(book["title"]) for book in five})
    if (titles("about") <= about and (offered or not (where or "offers" in question))
            and all(re.search(pattern, text, re.IGNORECASE) for pattern in question.get("says", []))):
        return "right"
    return "wrong" if question.get("held") and re.search(DENIAL, text, re.IGNORECASE) else "open"


def last_document(text: str) -> dict[str, Any]:
    while True:
        document, end = json.JSONDecoder().raw_decode(text := text.lstrip())
        if not (text := text[end:]).strip():
            return dict(document)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    parser.add_argument("--set", type=Path, default=HERE / "members")
    parser.add_argument("--keep", type=Path, help="write the library here, and ask nothing")
    parser.add_argument("--then", action="append", default=[], help="one more command to run on the library first")
    parser.add_argument("--every", type=int, default=1, help="ask only every nth question")
    parser.add_argument("--all", action="store_true", help="show right replies too")
    parser.add_argument("flags", nargs="*")
    args = parser.parse_args()
    env = {k: v for k, v in os.environ.items() if not k.startswith(("BOOKDESK_", "SYNTIC_"))}
    books, rows = stock(args.set), collections.defaultdict(list)
    for book in books:
        rows[key(book["title"])].append(book)
    with tempfile.TemporaryDirectory() as folder:

        def bookdesk(*more: str | Path, typed: str = "") -> dict[str, Any]:
            command = [args.bookdesk, "--db", f"{folder}/library.db", "--today", "2026-10-12", "--json", *more]
            done = subprocess.run(command, check=False, capture_output=True, text=True, input=typed, env=env)
            if done.returncode:
                raise SystemExit(f"{more}: {done.stdout[-600:]}{done.stderr}")
            return last_document(done.stdout)

        with open(f"{folder}/stock.csv", "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS)
            writer.writeheader()
            writer.writerows(books)
        bookdesk("init")
        for line in (args.set / "setup.txt").read_text().splitlines():
            bookdesk(*shlex.split(line))
        bookdesk("settings", "--information", (args.set / "information.txt").read_text(encoding="utf-8"))
        bookdesk("import", file.name, "--kind", "titles")
        for kind in ("members", "loans", "holds"):
            bookdesk("import", args.set / f"{kind}.csv", "--kind", kind)
        for line in args.then:
            bookdesk(*shlex.split(line))
        if args.keep:
            bookdesk("backup", f"{folder}/kept.db")
            shutil.move(f"{folder}/kept.db", args.keep)
            return
        kinds: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for line in (args.set / "questions.jsonl").read_text(encoding="utf-8").splitlines()[::args.every]:
            question = json.loads(line)
            turns, flags = question["ask"], [*args.flags, *(["--member", question["member"]] if "member" in question else [])]
            reply = bookdesk("chat", *flags, typed="\n".join(turns) + "\n") if turns[1:] else bookdesk("ask", *flags, "--", *turns)
            verdict = grade(question, reply, rows)
            kinds[question["kind"]][verdict] += 1
            if args.all or verdict != "right":
                print(f"{verdict} [{question['kind']}] {' >> '.join(turns)}\n    {reply['answer'][:400]!r}", flush=True)
    total = sum(kinds.values(), collections.Counter[str]())
    print(json.dumps({**{v: total[v] for v in ("right", "wrong", "open")}, "questions": total.total(), "kinds": kinds}))


if __name__ == "__main__":
    main()
