"""A library of any size with a long history, and ways to drive it.

The titles are imported. Ten past loans for each title, and the members, open loans and holds, are written straight
into the tables, since no command makes millions of them. Copy n has the barcode `barcode(n)`; every tenth, from the
first, is on loan, and one in ten of those has a queue.
"""
import http.client
import json
import re
import sqlite3
import subprocess
import urllib.parse
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catalogue import Book, write

TODAY = "2026-10-12"
HISTORY = """
CREATE TEMP TABLE n AS
WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {titles} * 10) SELECT i FROM n;
INSERT INTO members (card, card_key, name, name_key, keeps_history, edited_at_desk)
SELECT 'M' || i, 'M' || i, 'Member ' || i, i || ' member', 0, 0 FROM n WHERE i < {titles} / 10;
INSERT INTO loans (copy_id, member_id, lent_on, due_on, ended_on, outcome, renewals, loan_days, renewals_allowed,
    fine_per_day, grace_days, carried_over, wanted_since)
SELECT 1 + i * 7919 % ({titles} - 500), iif(ago < 60, 1 + i % ({titles} / 10), NULL), date(day), date(day + 21),
    date(day + 5 + i % 25), 'returned', '[]', 21, 2, 0, 0, 0, iif(i % 9 = 0, date(day + 2), NULL)
FROM (SELECT i, ago, julianday('{today}') - ago AS day FROM (SELECT i, 3680 - i * 365 / {titles} AS ago FROM n));
INSERT INTO work_tallies
SELECT work_id, CAST(substr(lent_on, 1, 4) AS INTEGER), count(*)
FROM loans JOIN copies ON copies.id = copy_id JOIN titles ON titles.id = title_id GROUP BY 1, 2;
INSERT INTO work_tallies SELECT work_id, 0, sum(loans) FROM work_tallies GROUP BY 1;
INSERT INTO day_tallies SELECT lent_on, count(*) FROM loans GROUP BY 1;
INSERT INTO loans (copy_id, member_id, lent_on, due_on, renewals, loan_days, renewals_allowed, fine_per_day,
    grace_days, carried_over)
SELECT 1 + i * 10, 1 + i % ({titles} / 10), date('{today}', -(i % 26) || ' days'),
    date('{today}', (21 - i % 26) || ' days'), '[]', 21, 2, 0, 0, 0 FROM n WHERE i < {titles} / 10 - 100;
INSERT OR IGNORE INTO holds (work_id, member_id, state, priority, placed_on, suspended)
SELECT work_id, 1 + i * 13 % ({titles} / 10), 'waiting', 0, date('{today}', -(i % 20) || ' days'), 0
FROM n JOIN titles ON titles.id = 1 + i / 2 * 10 + (i % 20 = 0) WHERE i < {titles} / 50;
"""


def barcode(number: int) -> str:
    return f"BDC{number:07}"


@dataclass
class Library:
    binary: str
    file: Path

    def command(self, *words: str) -> list[str]:
        return [self.binary, "--db", str(self.file), "--today", TODAY, *words]

    def run(self, *words: str) -> Any:
        done = subprocess.run(self.command("--json", *words), check=False, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{words}: {done.stdout}{done.stderr}")
        return json.loads(done.stdout)

    def fill(self, catalogue: list[Book]) -> None:
        titles = self.file.with_name("titles.csv")
        with open(titles, "w", encoding="utf-8") as out:
            write(catalogue, out)
        self.run("init")
        self.run("import", str(titles))
        history = HISTORY.format(titles=len(catalogue), today=TODAY)
        db = sqlite3.connect(self.file)
        db.executescript(f"PRAGMA cache_size = -1000000; BEGIN; {history} COMMIT;")
        db.close()

    @contextmanager
    def serving(self, *flags: str) -> Iterator["Server"]:
        with subprocess.Popen(self.command("serve", "--listen", "127.0.0.1:0", *flags), stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr
            try:
                yield Server(process, process.stderr.readline().strip().removeprefix("Listening on http://"))
            finally:
                process.terminate()


class Server:
    """One connection, which keeps its cookie as a browser does."""

    def __init__(self, process: "subprocess.Popen[str]", address: str) -> None:
        self.process, self.address = process, address
        self.link = http.client.HTTPConnection(address, timeout=600)
        self.headers: dict[str, str] = {}
        self.form_token = ""

    def send(self, method: str, path: str, body: str | None = None) -> str:
        """The reply's text, after any redirect."""
        self.link.request(method, path, body and body.encode(), self.headers)
        reply = self.link.getresponse()
        text = reply.read().decode(errors="replace")
        if cookie := reply.getheader("set-cookie"):
            self.headers["cookie"] = cookie.split(";")[0]
        if reply.status >= 400 or 'class="notice bad"' in text:
            raise RuntimeError(f"{method} {path} {body}: {reply.status} {text[-1500:]}")
        return self.send("GET", place.split("#")[0]) if (place := reply.getheader("location")) else text

    def submit(self, path: str, **fields: str) -> str:
        page = self.send("POST", path, urllib.parse.urlencode({"form_token": self.form_token, **fields}))
        self.form_token = next(iter(re.findall(r'name="form_token" value="(\w+)"', page)), "")
        return page

    def megabytes(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/status").read_text().split("VmRSS:")[1].split()[0]) // 1024
