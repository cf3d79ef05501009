#!/usr/bin/env python3
"""usage: check_links.py FOLDER

Reads the names of files in FOLDER from stdin, each followed by a zero byte. In a Markdown page
every relative link must lead to a file, and to one of its headings if it names one. In any file a
path that begins with "docs/" must be in FOLDER. Prints each fault, and fails if there is one.
"""

import functools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

CODE_BLOCK = re.compile(r"^```.*?^```$", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)")
MANUAL_PATH = re.compile(r"(?<![\w/])docs/[\w/-]+\.\w+")


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", read(page))


@functools.cache
def anchors(page: Path) -> list[str]:
    """One for each heading, spelt as GitHub spells them."""
    titles = HEADING.findall(prose(page))
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def bad_links(page: Path) -> Iterator[str]:
    for path, anchor in RELATIVE_LINK.findall(prose(page)):
        target = page.parent / path if path else page
        if not target.exists():
            yield f"links to {path}, which is not there"
        elif anchor:
            count = anchors(target).count(anchor) if target.is_file() else 0
            if count != 1:
                yield f"links to {path}#{anchor}, and {count} headings have that name"


def faults(file: Path) -> Iterator[str]:
    if file.suffix == ".md":
        yield from bad_links(file)
    for path in MANUAL_PATH.findall(read(file)):
        if not Path(path).exists():
            yield f"names {path}, which is not there"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    os.chdir(sys.argv[1])
    files = [Path(name) for name in sys.stdin.read().split("\0") if os.path.isfile(name)]
    if not files:
        sys.exit(f"No file in {sys.argv[1]} was named.")
    found = [f"{file} {fault}" for file in files for fault in faults(file)]
    if found:
        sys.exit("\n".join(found))


if __name__ == "__main__":
    main()
