#!/usr/bin/env python3
"""Times export, import and a second import of each format: `formats.py --titles 50000 500000`."""
import argparse
import subprocess
import tempfile
from pathlib import Path

from catalogue import books, write


def measure(binary: str, library: Path, *command: str) -> str:
    """Seconds and peak megabytes, by GNU time."""
    timed = ["/usr/bin/time", "-f%e %M", binary, "--db", str(library), *command]
    seconds, kilobytes = subprocess.run(timed, check=True, capture_output=True, text=True).stderr.split()[-2:]
    return f"{float(seconds):.1f} s, {int(kilobytes) // 1024} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--titles", type=int, nargs="+", default=[50_000])
    parser.add_argument("--formats", nargs="+", default=["csv", "xlsx", "json", "marc", "marcxml"])
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    print("| Titles | Format | Export | Import | Second import |\n|---|---|---|---|---|")
    for count in args.titles:
        with tempfile.TemporaryDirectory() as name:
            source, library, file = (Path(name) / part for part in ("source.db", "library.db", "file"))
            with open(file, "w", encoding="utf-8") as out:
                write(books(count), out)
            measure(args.bookdesk, source, "init")
            measure(args.bookdesk, source, "import", str(file))
            for form in args.formats:
                exported = measure(args.bookdesk, source, "export", "--format", form, "--output", str(file))
                measure(args.bookdesk, library, "init")
                first, second = (measure(args.bookdesk, library, "import", str(file)) for _ in range(2))
                print(f"| {count:,} | {form} | {exported} | {first} | {second} |", flush=True)
                library.unlink()


if __name__ == "__main__":
    main()
