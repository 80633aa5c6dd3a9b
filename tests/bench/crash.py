#!/usr/bin/env python3
"""Kills bookdesk with SIGKILL at seeded moments, and then looks at what is left: `crash.py --kills 1000`.

Every change that was acknowledged must be there, the one in flight must be there whole or not at all, and `check`
must pass. A kill leaves the system's cache intact, so this does not stand for a power cut.
"""
import argparse
import collections
import http.client
import json
import random
import sqlite3
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from library import Library

PAIRS = 8
ROWS = 1500
FORMAT_1 = Path(__file__).parents[1] / "it/fixtures/library-0.1-every-table.sql"
# Enough that an upgrade spends its time in the migrations, and not in starting up.
LONG_LOG = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
INSERT INTO events (action_id, text, loan_id, hold_id) SELECT 1, 'Lent', i * 7919 % 50000, i FROM n"""


def contents(library: Library) -> dict[str, int]:
    """The rows in each table, and in the schema. Python's SQLite may be too old to read the index of words."""
    with closing(sqlite3.connect(library.file)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage UNION SELECT 'sqlite_schema'").fetchall()
        return {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}


class Trial:
    """A library whose copies are lent and returned in pairs, so that half of a change would show."""

    def __init__(self, binary: str, folder: Path, rng: random.Random) -> None:
        self.library, self.folder, self.rng = Library(binary, folder / "library.db"), folder, rng
        self.library.run("init")
        self.write_titles([f"{side}{pair}" for pair in range(PAIRS) for side in "ab"])
        self.library.run("import", str(folder / "titles.csv"))
        self.library.run("member", "add", "--name", "Ada Brook", "--card", "A")
        self.token = self.library.run("token", "add", "bench")["token"]
        self.library.run("backup", str(folder / "first.db"))
        self.out: set[int] = set()
        self.longest: dict[str, float] = {}

    def write_titles(self, barcodes: list[str]) -> None:
        (self.folder / "titles.csv").write_text("barcode,title\n" + "".join(f"{code},Book {code}\n" for code in barcodes))

    def interrupt(self, library: Library, *words: str) -> bool:
        """Whether the command ended well before the kill. Its first run is left alone, to see how long it takes."""
        began, longest = time.perf_counter(), self.longest.get(words[0])
        process = subprocess.Popen(library.command(*words), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        if longest is None:
            assert process.wait() == 0, words
            self.longest[words[0]] = time.perf_counter() - began
            return True
        time.sleep(self.rng.uniform(0, longest))
        process.kill()
        assert process.wait() in (0, -9), words
        return process.returncode == 0

    def next_change(self) -> tuple[int, str, list[str]]:
        pair = self.rng.randrange(PAIRS)
        return pair, "return" if pair in self.out else "checkout", [f"a{pair}", f"b{pair}"]

    def settle(self, *allowed: set[int]) -> None:
        lent = {loan["barcode"] for loan in self.library.run("loan", "list")["loans"]}
        self.out = {int(code[1:]) for code in lent}
        assert len(lent) == 2 * len(self.out) and self.out in allowed, (lent, allowed)
        self.library.run("check")

    def command_line(self) -> bool:
        pair, verb, copies = self.next_change()
        finished = self.interrupt(self.library, verb, *["A"][: verb == "checkout"], *copies)
        self.settle(self.out ^ {pair}, *[self.out][: not finished])
        return finished

    def server(self) -> bool:
        with self.library.serving() as server:
            server.headers["authorization"] = f"Bearer {self.token}"
            threading.Timer(self.rng.uniform(0, 0.1), server.process.kill).start()
            try:
                while True:
                    pair, verb, copies = self.next_change()
                    server.send("POST", f"/api/{verb}", json.dumps({"barcodes": copies} | ({"card": "A"} if verb == "checkout" else {})))
                    self.out ^= {pair}
            except (OSError, http.client.HTTPException):
                assert server.process.wait() == -9
        self.settle(self.out, self.out ^ {pair})
        return False

    def importing(self) -> bool:
        self.write_titles([f"n{row}" for row in range(ROWS)])
        finished = self.interrupt(self.library, "import", str(self.folder / "titles.csv"))
        added = len(self.library.run("export", "--format", "json")) - 2 * PAIRS
        assert added == ROWS or (added == 0 and not finished), added
        self.settle(self.out)
        if added:
            self.library.run("import", "undo")
        return finished

    def upgrading(self) -> bool:
        """Whatever the kill leaves is wholly of the old format or the new, and opens with every row."""
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            old = Library(self.library.binary, Path(folder) / "old.db")
            with closing(sqlite3.connect(old.file)) as db:
                db.executescript(FORMAT_1.read_text(encoding="utf-8") + LONG_LOG)
            before = contents(old)
            finished = self.interrupt(old, "settings")
            left = contents(old)
            old.run("check")
            after = contents(old)
            assert left in (before, after) and before != after, (before, left, after)
            assert all(after[name] >= count for name, count in before.items()), (before, after)
            return finished

    def making(self) -> bool:
        new = Library(self.library.binary, self.folder / "new.db")
        finished = self.interrupt(new, "init")
        if finished or new.file.exists():
            new.run("check")
            new.file.unlink()
        return finished

    def restoring(self) -> bool:
        finished = self.interrupt(self.library, "restore", str(self.folder / "first.db"))
        self.settle(set(), *[self.out][: not finished])
        return finished


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="a command that ends before its kill is not counted")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    kills = collections.Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(args.bookdesk, Path(folder), random.Random(args.seed))
        kinds: list[Callable[[], bool]] = [trial.command_line, trial.server, trial.importing, trial.making, trial.upgrading, trial.restoring]
        while kills.total() < args.kills:
            kind = kinds[kills.total() % len(kinds)]
            kills[kind.__name__] += not kind()
    print(f"Nothing was lost or half done in {kills.total()} kills: {dict(kills)}")


if __name__ == "__main__":
    main()
