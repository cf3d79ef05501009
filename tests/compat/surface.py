"""usage: surface.py SKOPA           lists all that a user can type, a thing on each line
       surface.py SKOPA FROZEN    prints what is amiss between that skopa and the frozen folder
"""

import csv
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

SKOPA = sys.argv[1] if len(sys.argv) > 1 else ""


def ask(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True).stdout


def table(*arguments: str) -> list[dict[str, str]]:
    command = (SKOPA, "list", *arguments, "--format", "csv")
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return list(csv.DictReader(text.splitlines()))


def offered(*arguments: str) -> list[str]:
    """The words that skopa offers in place of a wrong one."""
    answer = ask(SKOPA, *arguments)
    found = re.search(r"are: (.*)\.$", answer, re.MULTILINE)
    if not found:
        sys.exit(f"skopa {' '.join(arguments)} offers no words: {answer}")
    return found[1].split(", ")


def list_command(name: str, help_text: str) -> Iterator[str]:
    yield f"command {name}"
    for flags in re.findall(r"^ {2,6}(?:(-\w), )?(--[a-z-]+)", help_text, re.MULTILINE):
        yield from (f"flag {name} {flag}" for flag in flags if flag not in ("", "-h", "--help"))


def list_commands(*words: str) -> Iterator[str]:
    help_text = ask(SKOPA, *words, "--help")
    if "COMMAND [OPTION...]" not in help_text:
        yield from list_command(" ".join(("skopa", *words)), help_text)
        return
    for word in re.findall(r"^  ([a-z]+)  ", help_text, re.MULTILINE):
        yield from list_commands(*words, word)


def list_overhead_keys() -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w") as file:
        for text in ("%s", "programs: {a: %s}", "programs: {a: b}\nmodes: {a: %s}"):
            Path(file.name).write_text(text % "{qqqqqqqq: 1}")
            yield from (f"overhead-key {key}" for key in offered("overhead", "-c", file.name))


def list_options() -> Iterator[str]:
    for row in table("options"):
        option = f"{row['plugin']} {row['name']}"
        yield f"option {option} {row['type']}"
        if row["type"] == "choice":
            yield from (f"choice {option} {word}" for word in row["allowed"].split(", "))
        elif row["allowed"]:
            yield f"range {option} {row['allowed']}"


def list_surface() -> list[str]:
    sql_help = ask(f"{SKOPA}-sql", "--help")
    topics = re.findall(r"^  ([a-z]+)  ", ask(SKOPA, "list", "--help"), re.MULTILINE)
    return sorted({
        *list_commands(),
        *list_command("skopa-sql", sql_help),
        *(f"question {word}" for word in re.findall(r"^  ([a-z]+)  ", sql_help, re.MULTILINE)),
        *(f"topic {topic}" for topic in topics),
        *(f"view {view}" for view in offered("report", "none", "--view", "qqqqqqqq")),
        *(f"preset {row['name']}" for row in table("presets")),
        *(f"key {key}" for key in offered("doctor", "--set", "qqqqqqqq=1")),
        *list_overhead_keys(),
        *(f"plugin {row['name']} {row['kind']}" for row in table("plugins")),
        *list_options(),
    })


def read_settings(config: str) -> dict[tuple[str, str], str]:
    """By plugin and option. The frozen config has one on each line."""
    return {
        (plugin, option): value
        for plugin, lines in re.findall(r"^  ([\w-]+):.*\n((?:    .*\n)*)", config, re.MULTILINE)
        for option, value in re.findall(r"    (\w+): (.*)", lines)
    }


def is_used(thing: str, frozen: Path) -> bool:
    kind, *words = thing.split()
    config = (frozen / "every-key.yaml").read_text()
    commands = (frozen / "commands.sh").read_text().replace("\\\n", "")
    if kind == "option":
        return (words[0], words[1]) in read_settings(config)
    *command, last = words
    patterns = {
        "command": (commands, rf"^{' '.join(words)} "),
        "flag": (commands, rf"^{' '.join(command)} (.* )?{last}( |$)"),
        "question": (commands, rf"^skopa-sql .* {last}( |$)"),
        "topic": (commands, rf"^skopa list {last} "),
        "view": (commands, rf"--view {last} "),
        "preset": (commands, rf"-c {last} "),
        "key": (config, rf"^{last}:"),
        "plugin": (config, rf"^  {words[0]}:"),
        "overhead-key": ((frozen / "overhead.yaml").read_text(), rf"^ *{last}:"),
    }
    text, pattern = patterns.get(kind, ("", ""))  # a choice or a range is tried where it is listed
    return re.search(pattern, text, re.MULTILINE) is not None


def find_faults(frozen: Path) -> Iterator[str]:
    promised = (frozen / "surface.txt").read_text().splitlines()
    ranges = [thing for thing in promised if thing.startswith("range ")]
    today = list_surface()
    yield from (f"gone: {thing}" for thing in promised if thing not in today + ranges)
    yield from (f"never used: {thing}" for thing in promised if not is_used(thing, frozen))

    config = frozen / "every-key.yaml"
    values = {
        (row["plugin"], row["name"]): row["value"].replace('"', "") or "null"
        for row in table("options", "-c", str(config))
    }
    for (plugin, option), value in read_settings(config.read_text()).items():
        if option not in ("enabled", "optional", "live") and values.get((plugin, option)) != value:
            yield f"{plugin}.{option} is {value}, and was read as {values.get((plugin, option))}"

    # A range may widen. skopa fails, and so does this, unless it takes both ends.
    kinds = {words[1]: words[2] for words in map(str.split, promised) if words[0] == "plugin"}
    for end in (3, 5):
        table("options", *(f"--set={kinds[words[1]]}s.{words[1]}.{words[2]}={words[end]}"
                           for words in map(str.split, ranges)))


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    is_check = len(sys.argv) == 3
    lines = list(find_faults(Path(sys.argv[2]))) if is_check else list_surface()
    sys.stdout.writelines(f"{line}\n" for line in lines)
    return 1 if is_check and lines else 0


if __name__ == "__main__":
    sys.exit(main())
