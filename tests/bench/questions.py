#!/usr/bin/env python3
"""How long the server takes over a question, in the library of `members.py`.

    questions.py --encoder FOLDER --bookdesk target/release/bookdesk

It asks the first message of each of the set's questions, as a visitor, and then the long ones of `crowd.py`.
"""
import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from crowd import LONG_QUESTIONS
from library import Library

HERE = Path(__file__).resolve().parent


def measure(label: str, library: Library, questions: list[str]) -> None:
    with library.serving() as server:

        def milliseconds(question: str) -> float:
            began = time.perf_counter()
            server.send("POST", "/api/ask", json.dumps({"question": question}))
            return 1000 * (time.perf_counter() - began)

        milliseconds("Have you anything about volcanoes?")
        times = sorted(map(milliseconds, questions))
        figures = [times[int(len(times) * share)] for share in (0.5, 0.9, 0.99)] + [max(map(milliseconds, LONG_QUESTIONS))]
    print(f"| {label} |", " | ".join(f"{figure:.1f}" for figure in figures), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--encoder", required=True, help="a folder with the encoder's files")
    parser.add_argument("--set", type=Path, default=HERE / "members")
    parser.add_argument("--bookdesk", default="bookdesk", help="the binary")
    args = parser.parse_args()
    questions = [json.loads(line)["ask"][0] for line in (args.set / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        library = Library(args.bookdesk, Path(folder) / "library.db")
        subprocess.run([sys.executable, HERE / "members.py", "--bookdesk", args.bookdesk, "--set", args.set, "--keep", library.file], check=True)
        library.run("settings", "--backup-folder", "")
        library.run("search", "--about", "anything")
        print("| Milliseconds | Median | 90th percentile | 99th | The worst of 1,000 characters |")
        measure("Nothing downloaded", library, questions)
        library.run("meaning", "enable", "--from", args.encoder)
        measure("With the encoder", library, questions)


if __name__ == "__main__":
    main()
