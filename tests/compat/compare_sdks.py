"""usage: compare_sdks.py OLD NEW

Prints each way in which the headers in NEW/skopa break a plugin that was written for those in
OLD/skopa, and exits with 1 if there is one. The compiler's own debug information gives the layouts.
"""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

# These have no size to tell one layout from another.
FIXED = {"skopa_record", "skopa_value", "skopa_message", "skopa_error", "skopa_ring"}

PRINT_SCHEMA = r"""
static void print(const skopa_schema *schema)
{
    printf("schema %s\tshape %u\n", schema->name, schema->shape);
    for (unsigned i = 0; i < schema->field_count; i++) {
        const skopa_field *field = &schema->fields[i];
        printf("field %u of %s\t%s, unit '%s', type %u, role %u, flags %u\n", i, schema->name,
               field->name, field->unit ? field->unit : "", field->type, field->role, field->flags);
    }
}
"""


@dataclass
class Entry:
    """One of DWARF's."""

    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Entry"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.attributes.get("name", "")


@dataclass
class Sdk:
    facts: dict[str, str] = field(default_factory=dict)  # which never change
    sizes: dict[str, int] = field(default_factory=dict)
    offsets: dict[tuple[str, str], int] = field(default_factory=dict)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_entries(program: Path) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    nest: list[Entry] = []
    for line in run("readelf", "--debug-dump=info", program).splitlines():
        if found := re.match(r" <(\d+)><(\w+)>: .*\(DW_TAG_(\w+)\)", line):
            entry = entries[int(found[2], 16)] = Entry(found[3])
            del nest[int(found[1]):]
            if nest:
                nest[-1].children.append(entry)
            nest.append(entry)
        elif found := re.match(r" +<\w+> +DW_AT_(\w+) *: (?:\(.*\): )?(.*)", line):
            nest[-1].attributes[found[1]] = found[2].strip()
    return entries


def spell_type_of(owner: Entry, entries: dict[int, Entry]) -> str:
    if "type" not in owner.attributes:
        return "void"
    return spell(entries[int(owner.attributes["type"].strip("<>"), 16)], entries)


def spell(entry: Entry, entries: dict[int, Entry]) -> str:
    if entry.name and entry.tag != "subprogram":
        return entry.name
    inner = spell_type_of(entry, entries)
    if entry.tag in ("subroutine_type", "subprogram"):
        parameters = (each for each in entry.children if each.tag == "formal_parameter")
        return f"{inner} ({', '.join(spell_type_of(each, entries) for each in parameters)})"
    if entry.tag == "array_type":
        return f"{inner}[to {entry.children[0].attributes.get('upper_bound')}]"
    return f"{inner} {'*' if entry.tag == 'pointer_type' else entry.tag.removesuffix('_type')}"


def add_declarations(sdk: Sdk, entries: dict[int, Entry]) -> None:
    for entry in entries.values():
        if not entry.name.lower().startswith("skopa_"):
            continue
        if entry.tag == "enumerator":
            sdk.facts[entry.name] = str(int(entry.attributes["const_value"], 0))
        elif entry.tag == "typedef":
            sdk.facts[f"type {entry.name}"] = spell_type_of(entry, entries)
        elif entry.tag == "subprogram":
            sdk.facts[f"function {entry.name}"] = spell(entry, entries)
        elif entry.tag in ("structure_type", "union_type") and entry.children:
            sdk.sizes[entry.name] = int(entry.attributes["byte_size"], 0)
            for member in entry.children:
                offset = int(member.attributes.get("data_member_location", "0"), 0)
                sdk.offsets[entry.name, member.name] = offset
                place = f"{spell_type_of(member, entries)} at {offset}"
                sdk.facts[f"{entry.name}.{member.name}"] = place


def add_macros(sdk: Sdk, definitions: str) -> None:
    """An initialiser's body grows with its struct, so only its parameters count."""
    for name, parameters, body in re.findall(r"#define (SKOPA_\w+)(\(.*?\))? ?(.*)", definitions):
        count = len(re.findall(r"\w+", parameters))
        sdk.facts[name] = f"a macro of {count} parameters" if parameters else body


def describe(folder: Path, scratch: Path) -> Sdk:
    headers = [
        path
        for path in sorted(folder.glob("skopa/**/*.h"))
        if path.parent.name != "util" or path.name == "gpu_writer.h"
    ]
    text = "".join(path.read_text() for path in headers)
    schemas = re.findall(r"skopa_schema \*(skopa_schema_\w+)\(void\)", text)
    source, program = scratch / "sdk.c", scratch / "sdk"
    source.write_text(
        "".join(f"#include <{path.relative_to(folder)}>\n" for path in headers)
        + f"{PRINT_SCHEMA}int main(void) {{ {''.join(f'print({each}());' for each in schemas)} }}"
    )
    compiler = ("cc", "-w", "-D_GNU_SOURCE", f"-I{folder}", str(source))
    keep_all = ("-g", "-fno-eliminate-unused-debug-types", "-Dinline=__attribute__((used))")
    run(*compiler, *keep_all, "-o", program, "-pthread", "-ldl")

    sdk = Sdk({f"header {path.relative_to(folder)}": "there" for path in headers})
    add_declarations(sdk, read_entries(program))
    add_macros(sdk, run(*compiler, "-E", "-dM"))
    sdk.facts.update(re.findall(r"(.*)\t(.*)", run(program)))
    return sdk


def find_breaks(old: Sdk, new: Sdk) -> list[str]:
    breaks = [
        f"{thing} was {fact}, and is {new.facts.get(thing, 'gone')}"
        for thing, fact in old.facts.items()
        if new.facts.get(thing) != fact
    ]
    for (struct, member), offset in new.offsets.items():
        if struct not in old.sizes or (struct, member) in old.offsets:
            continue
        if struct in FIXED:
            breaks.append(f"{struct}.{member} is new, in a struct that cannot grow")
        elif offset < old.sizes[struct]:
            breaks.append(f"{struct}.{member} is new, and lies within the old size")
    return breaks


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        old, new = (describe(Path(folder), Path(scratch)) for folder in sys.argv[1:])
    breaks = find_breaks(old, new)
    print("\n".join(breaks) or f"All {len(old.facts)} facts still hold.")
    return 1 if breaks else 0


if __name__ == "__main__":
    sys.exit(main())
