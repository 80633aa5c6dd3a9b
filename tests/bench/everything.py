#!/usr/bin/env python3
"""Times every feature through every interface that has it, in a town and in a city ten times its size.

    everything.py --bookdesk target/release/bookdesk

It prints two tables, slowest first: medians of interactive operations, and single runs of bulk ones. A command is a
whole process, start and fsync included. A form is its post and the page that follows.
"""
import argparse
import collections
import itertools
import json
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, quote

from catalogue import books, main_title
from library import Library, Server, barcode

RUNS = 11
REPORTS = ["overdue", "pull-list", "hold-shelf", "most-borrowed", "holds-per-copy", "never-borrowed", "loans-per-month"]
HARD = ["the", "of the", "history", "a", "?!…", "de la", "john", "xq " * 200]

# Each feature's command, API call, page and MCP call. A page with a "!" is a form, and one under /account a member's.
# In each run {free}, {out} and {queued} are other copies: on the shelf, on loan, and on loan with a queue.
FEATURES: dict[str, tuple[str, str, str, str]] = {
    "search": ("search {title}", "GET /api/search?q={title}", "/search?q={title}", 'find_book {"query": "{title}"}'),
    "search, hardest": ("search {hard}", "GET /api/search?q={hard}", "/search?q={hard}", 'find_book {"query": "{hard}"}'),
    "search with filters": ("search love --available --year 1990-2010", "GET /api/search?q=love&available=true&year=1990-2010",
                            "/search?q=love&available=true&year=1990-2010", ""),
    "browse with a filter that nothing passes": ("search --language fr", "GET /api/search?language=fr", "/search?language=fr", ""),
    "newest": ("search", "GET /api/search", "/", 'find_book {"query": ""}'),
    "availability with a forecast": ("availability work:{work}", "GET /api/availability/work:{work}", "/work/{work}",
                                     'availability {"isbn": "work:{work}"}'),
    "ask": ("ask Can I borrow {title} today? If not, when?", 'POST /api/ask {"question": "Can I borrow {title} today? If not, when?"}',
            "!/ask?q=Can I borrow {title} today? If not, when?", ""),
    "hours": ("calendar", "GET /api/calendar", "/about", "library_information {}"),
    "member's account": ("member show {card}", "GET /api/members/{card}", "/account", "my_account {}"),
    "member find": ("member find {card}", "GET /api/members?q={card}", "/staff/members?q={card}", ""),
    "member add": ("member add --name New{n}", 'POST /api/members {"name": "New{n}"}', "!/staff/members/new?name=New{n}", ""),
    "member edit": ("member edit {card} --phone 1", 'PATCH /api/members/{card} {"phone": "1"}', "!/staff/members/edit?whose={card}&phone=1", ""),
    "checkout": ("checkout {card} {free}", 'POST /api/checkout {"card": "{card}", "barcodes": ["{free}"]}',
                 "!/staff/desk?turn=M7&scan={free}", ""),
    "renew": ("renew {out} --override hold_waiting", 'POST /api/renew {"barcodes": ["{out}"], "overrides": ["hold_waiting"]}',
              "!/staff/members/renew?barcodes={out}&overrides=hold_waiting&back=/staff/desk", ""),
    "loan edit": ("loan edit {out} --due 2026-12-01", 'POST /api/loans/edit {"copy": "{out}", "due": "2026-12-01"}',
                  "!/staff/loans/edit?copy={out}&due=2026-12-01&back=/staff/titles/copy?barcode={out}", ""),
    "loan lost": ("loan lost {out}", 'POST /api/loans/lost {"copy": "{out}"}', "!/staff/loans/lost?copy={out}&back=/staff/desk", ""),
    "return": ("return {out}", 'POST /api/return {"barcodes": ["{out}"]}', "!/staff/desk?scan={out}", ""),
    "undo": ("undo", "POST /api/undo", "", ""),
    "hold place": ("hold place {card} {out}", 'POST /api/holds {"card": "{card}", "book": "{out}"}',
                   "!/staff/members/hold?card={card}&book={out}&back=/staff/members/show?card={card}", ""),
    "return for a hold": ("return {queued}", 'POST /api/return {"barcodes": ["{queued}"]}', "!/staff/desk?scan={queued}", ""),
    "fine charge": ("fine charge {card} 1", 'POST /api/fines/charge {"card": "{card}", "amount": 100}',
                    "!/staff/members/fine?card={card}&kind=charge&amount=1&back=/staff/members/show?card={card}", ""),
    "loan list": ("loan list --limit 100", "GET /api/loans", "", ""),
    "hold list": ("hold list --limit 100", "GET /api/holds", "/staff/holds", ""),
    "title add": ("title add --title A{n}History", 'POST /api/titles {"title": "A History of {n}"}', "!/staff/titles/new?title=A History of {n}", ""),
    "title edit": ("title edit {free} --subject History", 'PATCH /api/titles/{free} {"subjects": ["History"]}',
                   "!/staff/titles/edit?book={free}&subjects=History", ""),
    "copy add": ("copy add {free}", "POST /api/titles/{free}/copies", "!/staff/copies/new?book={free}&back=/staff/desk", ""),
    "labels": ("", "", "/staff/titles/labels", ""),
    "policy set": ("policy set --category c{n} --loan-days 9", 'PATCH /api/policies {"category": "c{n}", "loan_days": 9}',
                   "!/staff/rules/policy?category=c{n}&loan_days=9&back=/staff/rules", ""),
    "log": ("log", "GET /api/log", "", ""),
    "overview": ("", "GET /api/overview", "/staff", ""),
    **{f"report {name}": (f"report {name} --limit 100", f"GET /api/reports/{name}", f"/staff/reports?name={name}", "") for name in REPORTS},
}
INTERFACES = ["CLI", "API", "Page", "MCP"]


def through_api(server: Server, pattern: str, fill: Callable[[str], str]) -> None:
    method, path, *body = pattern.split(" ", 2)
    server.send(method, quote(fill(path), safe="/?=&:"), fill(body[0]) if body else None)


def through_page(staff: Server, member: Server, pattern: str, fill: Callable[[str], str]) -> None:
    path, _, query = fill(pattern).removeprefix("!").partition("?")
    if pattern.startswith("!"):
        staff.submit(path, **dict(parse_qsl(query)))
    else:
        (member if path == "/account" else staff).send("GET", f"{path}?{quote(query, safe='=&')}")


def through_mcp(process: "subprocess.Popen[str]", method: str, parameters: object) -> None:
    assert process.stdin and process.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters}), file=process.stdin, flush=True)
    assert not json.loads(process.stdout.readline())["result"].get("isError")


def interactive(library: Library, titles: list[str]) -> dict[str, dict[str, float]]:
    token, password = library.run("token", "add", "bench")["token"], library.run("staff", "add", "desk")["password"]
    library.run("member", "pin", "M1", "4321")
    library.run("policy", "set", "--max-loans", "100")
    serial, queues, times = itertools.count(1), itertools.count(), collections.defaultdict[str, dict[str, float]](dict)

    def filler(run: int, pattern: str) -> Callable[[str], str]:
        n = next(serial)
        queue = next(queues) if "{queued}" in pattern else 0
        values = {"n": n, "card": f"M{n + 10}", "free": barcode(n * 10 + 5), "out": barcode(n * 10 + 20_001),
                  "queued": barcode(queue * 10 + 501), "title": titles[n], "hard": HARD[run % len(HARD)],
                  "work": library.run("copy", "show", barcode(run * 10 + 11))["id"][5:] if "{work}" in pattern else 0}

        def fill(pattern: str) -> str:
            for name, value in values.items():
                pattern = pattern.replace(f"{{{name}}}", str(value))
            return pattern

        return fill

    with library.serving() as api, subprocess.Popen(
            library.command("mcp", "--member", "M1"), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mcp:
        api.headers["authorization"] = f"Bearer {token}"
        staff, member = Server(api.process, api.address), Server(api.process, api.address)
        staff.submit("/staff/sign-in", name="desk", password=password)
        member.submit("/sign-in", card="M1", pin="4321")
        through_mcp(mcp, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}})
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=mcp.stdin, flush=True)

        def call_tool(pattern: str, fill: Callable[[str], str]) -> None:
            name, arguments = fill(pattern).split(" ", 1)
            through_mcp(mcp, "tools/call", {"name": name, "arguments": json.loads(arguments)})

        def command(pattern: str, fill: Callable[[str], str]) -> None:
            library.run(*map(fill, shlex.split(pattern)))

        ways: list[Callable[[str, Callable[[str], str]], None]] = [
            command, partial(through_api, api), partial(through_page, staff, member), call_tool]
        for feature, patterns in FEATURES.items():
            staff.submit("/staff/desk", scan="M7" if feature == "checkout" else "")
            for interface, way, pattern in zip(INTERFACES, ways, patterns, strict=True):
                taken = []
                for run in range(RUNS if pattern else 0):
                    fill = filler(run, pattern)
                    start = time.perf_counter()
                    way(pattern, fill)
                    taken.append(1000 * (time.perf_counter() - start))
                times[feature].update({interface: statistics.median(taken)} if taken else {})
    return times


def bulk(library: Library, count: int, formats: list[str]) -> dict[str, tuple[float, int]]:
    """Seconds and peak megabytes, by GNU time."""
    file, other, times = str(library.file.with_name("file")), library.file.with_name("other.db"), {}

    def measure(name: str, database: Path, *words: str) -> None:
        timed = ["/usr/bin/time", "-f%e %M", library.binary, "--db", str(database), *words]
        done = subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds, kilobytes = done.stderr.split()[-2:]
        times[name] = float(seconds), int(kilobytes) // 1024

    for form in formats:
        measure(f"export {form}", library.file, "export", "--format", form, "--output", file)
        measure("init", other, "init")
        measure(f"import {form}", other, "import", file)
        if form == formats[0]:
            measure(f"import {form} again", other, "import", file)
            measure("import undo", other, "import", "undo")
        other.unlink()
    Path(file).write_text("".join(f"{barcode(number)}\n" for number in range(1, count)))
    measure("stocktake", library.file, "stocktake", file)
    measure("export loans", library.file, "export", "--kind", "loans")
    measure("report overdue, all of it", library.file, "--today", "2026-10-12", "report", "overdue", "--format", "csv")
    measure("calendar close", library.file, "calendar", "close", "2026-10-13")
    measure("member erase", library.file, "member", "erase", library.run("member", "add", "--name", "Leaver")["card"])
    measure("daily, every loan overdue", library.file, "daily")
    measure("check", library.file, "check")
    measure("check --rebuild-index", library.file, "check", "--rebuild-index")
    measure("backup", library.file, "backup", str(other))
    measure("restore", library.file, "restore", str(other))
    del times["init"]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--titles", type=int, nargs=2, default=[50_000, 500_000], help="of the town and of the city")
    parser.add_argument("--only", choices=["interactive", "bulk"])
    parser.add_argument("--formats", nargs="+", default=["csv", "xlsx", "json", "marc", "marcxml"])
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    quick, slow = [], []
    for count in args.titles:
        catalogue = books(count)
        titles = [main_title(book) for book in catalogue if book["popular"] and main_title(book).replace(" ", "").isalpha()]
        with tempfile.TemporaryDirectory() as folder:
            library = Library(args.bookdesk, Path(folder) / "library.db")
            library.fill(catalogue)
            quick.append(interactive(library, titles) if args.only != "bulk" else {})
            slow.append(bulk(library, count, args.formats) if args.only != "interactive" else {})
    town, city = quick
    print(f"| Milliseconds, town / city | {' | '.join(INTERFACES)} | Most growth |\n|---|---|---|---|---|---|")
    for name, times in sorted(city.items(), key=lambda row: -max(row[1].values())):
        cells = [f"{town[name][way]:.1f} / {times[way]:.1f}" if way in times else "" for way in INTERFACES]
        print(f"| {name} | {' | '.join(cells)} | {max(times[way] / town[name][way] for way in times):.1f} |")
    print("\n| Bulk | Town | City | Growth |\n|---|---|---|---|")
    for name, (seconds, megabytes) in sorted(slow[1].items(), key=lambda row: -row[1][0]):
        small, small_megabytes = slow[0][name]
        print(f"| {name} | {small:.2f} s, {small_megabytes} MB | {seconds:.2f} s, {megabytes} MB | {seconds / max(small, 0.01):.0f} |")


if __name__ == "__main__":
    main()
