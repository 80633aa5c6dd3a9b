#!/usr/bin/env python3
"""Times one-shot commands, process start and fsync included, in a library with a long history.

The titles are imported. Ten past loans for each title, and the open loans and holds, are written straight into
the tables, since no command makes millions of them.
"""
import argparse
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from catalogue import books, main_title, write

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
REPORTS = ["overdue", "pull-list", "hold-shelf", "most-borrowed", "holds-per-copy", "never-borrowed", "loans-per-month"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=int, default=500_000)
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    catalogue = books(args.titles)
    popular = [main_title(book) for book in catalogue if book["popular"] and book["title"][0].isalpha()]
    with tempfile.TemporaryDirectory() as folder:
        library, file = Path(folder) / "library.db", Path(folder) / "titles.csv"

        def run(command: list[str]) -> float:
            start = time.perf_counter()
            done = subprocess.run([args.bookdesk, "--db", library, "--today", TODAY, *command], check=False, capture_output=True)
            if done.returncode:
                raise SystemExit(f"{command}: {done.stderr.decode()}")
            return 1000 * (time.perf_counter() - start)

        def report(name: str, command: Callable[[int], list[str]], runs: int = 50) -> None:
            times = [run(command(i)) for i in range(runs)]
            print(f"| {name} | {statistics.median(times):.1f} | {max(times):.1f} |", flush=True)

        def report_fixed(name: str, command: list[str]) -> None:
            report(name, lambda _: command, 5)

        with open(file, "w", encoding="utf-8") as out:
            write(catalogue, out)
        run(["init"])
        run(["import", str(file)])
        db = sqlite3.connect(library)
        db.executescript("PRAGMA cache_size = -1000000; BEGIN;" + HISTORY.format(titles=args.titles, today=TODAY) + "COMMIT;")
        db.close()
        print("| Command | Median ms | Slowest ms |\n|---|---|---|")
        report("`checkout`", lambda i: ["checkout", f"M{i * 31}", f"BDC{i * 970 + 5:07}"])
        report("`return`", lambda i: ["return", f"BDC{i * 970 + 5:07}"])
        report("`return` that traps a hold", lambda i: ["return", f"BDC{i * 20 + 11:07}"])
        report("`availability` with a forecast", lambda i: ["availability", f"BDC{i * 20 + 1021:07}"])
        report("`member show`", lambda i: ["member", "show", f"M{i * 13}"])
        report("`search`", lambda i: ["search", popular[i]])
        report("`ask`", lambda i: ["ask", f"Can I borrow {popular[i]} today? If not, when?"])
        hard = ["the", "of the", "history", "a", "?!…", "de la", "john", " ".join(popular[:80])[:1900], "xq " * 200]
        report("`search`, hardest queries", lambda i: ["search", hard[i % len(hard)]], 3 * len(hard))
        for name in REPORTS:
            report_fixed(f"`report {name}`", ["report", name])


if __name__ == "__main__":
    main()
