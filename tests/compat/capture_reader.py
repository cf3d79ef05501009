"""Reads a capture by docs/architecture/capture-format.md alone, and shares no code with skopa.

python3 capture_reader.py capture.skopa prints its records, one JSON object a line. It needs the
zstd command.
"""
import json
import math
import struct
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

SIGNATURE = bytes.fromhex("5b2a4d1828000000") + b"skopa\0"
HEADER = struct.Struct("<14sBBIIIQQI")
DATA, END, COPIES = 1, 2, 3
PROCESS, THREAD, GROUP = 1, 2, 5
UNSIGNED, SIGNED, REAL, STRING, STACK = range(1, 6)
STATUSES = ("complete", "joined", "cut")
LOST = "[lost]"
WORD = 1 << 64


class Chunk(NamedTuple):
    kind: int
    sequence: int
    content: bytes


class Track(NamedTuple):
    kind: int = GROUP
    parent: int = 0
    number: int = 0
    name: Optional[str] = LOST
    command: Optional[str] = None
    parent_pid: int = 0


class Frame(NamedTuple):
    function: Optional[str] = LOST
    symbol: Optional[str] = None
    module: Optional[str] = None
    module_path: Optional[str] = None
    build_id: Optional[str] = None
    file: Optional[str] = None
    address: int = 0
    line: int = 0
    flags: int = 0


class Stack(NamedTuple):
    status: str = "cut"
    frames: Tuple[Frame, ...] = (Frame(),)  # the innermost first


class Field(NamedTuple):
    name: str
    unit: str
    type: int
    role: int
    flags: int


class Schema(NamedTuple):
    name: str
    shape: int
    fields: List[Field]


class Record(NamedTuple):
    schema: Schema
    track: int
    time: int
    values: Dict[str, Any]  # None where one is missing


class Cursor:
    """The four encodings. It is true while it has bytes left."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0
        self.series: Dict[int, int] = {}

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def number(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def text(self) -> str:
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start:self.at - 1].decode(errors="backslashreplace")

    def block(self) -> "Cursor":
        size = self.number()
        self.at += size
        return Cursor(self.data[self.at - size:self.at])

    def difference(self, series: int = 0) -> int:
        code = self.number()
        step = -(code + 1) // 2 if code % 2 else code // 2
        self.series[series] = (self.series.get(series, 0) + step) % WORD
        return self.series[series]


def fnv1a(data: bytes) -> int:
    result = 2166136261
    for byte in data:
        result = (result ^ byte) * 16777619 % (1 << 32)
    return result


def sound_chunks(data: bytes) -> Iterator[Chunk]:
    at = data.find(SIGNATURE)
    while 0 <= at <= len(data) - HEADER.size:
        _, version, kind, sequence, packed, size, _, _, checksum = HEADER.unpack_from(data, at)
        start = at + HEADER.size
        resume = at + 1
        if checksum == fnv1a(data[at:start - 4]):
            if version > 1 or max(packed, size) > 32 << 20 or size > 256 * packed:
                raise ValueError("a chunk is of a later format, or passes a limit")
            zstd = subprocess.run(["zstd", "-dcq"], input=data[start:start + packed],
                                  capture_output=True, check=False)
            if zstd.returncode == 0 and len(zstd.stdout) == size:
                yield Chunk(kind, sequence, zstd.stdout)
                resume = start + packed
        at = data.find(SIGNATURE, resume)


def numbered_blocks(content: Cursor) -> Dict[int, Cursor]:
    blocks = {}
    while content:
        number = content.number()
        blocks[number] = content.block()
    return blocks


@dataclass
class Capture:
    facts: Dict[str, str] = field(default_factory=dict)
    notices: List[Tuple[str, ...]] = field(default_factory=list)
    strings: Dict[int, Optional[str]] = field(default_factory=lambda: {0: None})
    tracks: Dict[int, Track] = field(default_factory=dict)
    frames: Dict[int, Frame] = field(default_factory=dict)
    stacks: Dict[int, Stack] = field(default_factory=dict)
    schemas: Dict[int, Schema] = field(default_factory=dict)
    records: List[Record] = field(default_factory=list)
    lost_chunks: int = 0
    has_end: bool = False

    def string(self, number: int) -> Optional[str]:
        return self.strings.get(number, LOST)

    def task(self, track: int, kind: int) -> Optional[int]:
        """The pid or the tid of a track."""
        while track:
            entry = self.tracks.get(track, Track())
            if entry.kind == kind:
                return entry.number
            track = entry.parent
        return None

    def value(self, column: Field, bits: int) -> Any:
        is_optional = column.flags & 1
        if column.type == UNSIGNED:
            return None if is_optional and bits == WORD - 1 else bits
        if column.type == SIGNED:
            return None if is_optional and bits == WORD // 2 else bits - WORD * (bits >= WORD // 2)
        if column.type == REAL:
            real = struct.unpack("<d", struct.pack("<Q", bits))[0]
            return None if math.isnan(real) else real
        if column.type == STRING:
            return self.string(bits)
        return self.stacks.get(bits, Stack()) if bits else None

    def read_words(self, facts: Cursor, notices: Cursor, strings: Cursor) -> None:
        while facts:
            key = facts.text()
            self.facts[key] = facts.text()
        while notices:
            self.notices.append(tuple(notices.text() for _ in range(4)))
        number = strings.number() if strings else 0
        while strings:
            self.strings[number] = strings.text()
            number += 1

    def read_tracks(self, tracks: Cursor) -> None:
        while tracks:
            own, kind, parent, number, name, command, pid = (tracks.number() for _ in range(7))
            self.tracks[own] = Track(min(kind, GROUP), parent, number, self.string(name),
                                     self.string(command), pid)

    def read_stacks(self, frames: Cursor, stacks: Cursor) -> None:
        number = frames.number() if frames else 0
        while frames:
            parts: List[Any] = [frames.difference(series) for series in range(9)]
            self.frames[number] = Frame._make([self.string(part) for part in parts[:6]] + parts[6:])
            number += 1
        number = stacks.number() if stacks else 0
        while stacks:
            distance = stacks.number()
            caller = (self.stacks.get(number - distance, Stack()) if distance
                      else Stack(STATUSES[min(stacks.number(), 2)], ()))
            frame = self.frames.get(stacks.difference(), Frame())
            self.stacks[number] = Stack(caller.status, (frame,) + caller.frames)
            number += 1

    def read_records(self, schemas: Cursor, blocks: Cursor, order: Cursor) -> None:
        while schemas:
            number, name, shape = schemas.number(), schemas.text(), schemas.number()
            self.schemas[number] = Schema(name, shape, [
                Field(schemas.text(), schemas.text(), *(schemas.number() for _ in range(3)))
                for _ in range(schemas.number())])
        columns = {}
        while blocks:
            number = blocks.number()
            columns[number] = [blocks.block() for _ in range(2 + len(self.schemas[number].fields))]
        while order:
            number = order.number()
            schema = self.schemas[number]
            track, time, *values = (column.difference() for column in columns[number])
            named = {}
            for column, bits in zip(schema.fields, values):
                if column.type > STACK:
                    break
                named[column.name] = self.value(column, bits)
            if schema.shape <= 5:
                self.records.append(Record(schema, track, time, named))

    def read_sections(self, content: Cursor) -> None:
        found = numbered_blocks(content)
        sections = [found.get(kind, Cursor(b"")) for kind in range(1, 10)]
        self.read_words(*sections[0:3])
        self.read_tracks(sections[3])
        self.read_stacks(*sections[4:6])
        self.read_records(*sections[6:9])


def read(path: str) -> Capture:
    with open(path, "rb") as file:
        chunks = list(sound_chunks(file.read()))
    copies: Dict[int, Cursor] = {}
    for chunk in chunks:
        if chunk.kind == COPIES:
            copies.update(numbered_blocks(Cursor(chunk.content)))
    capture = Capture()
    expected = 0
    for chunk in chunks:
        if chunk.sequence < expected:
            raise ValueError("two captures were joined")
        capture.lost_chunks += chunk.sequence - expected
        for lost in sorted(number for number in copies if expected <= number < chunk.sequence):
            capture.read_sections(copies[lost])
        expected = chunk.sequence
        if chunk.kind in (DATA, END):
            capture.read_sections(Cursor(chunk.content))
            capture.has_end = chunk.kind == END
            expected += 1
    return capture


def main() -> None:
    capture = read(sys.argv[1])
    for record in capture.records:
        print(json.dumps({"schema": record.schema.name, "time": record.time,
                          "pid": capture.task(record.track, PROCESS),
                          "tid": capture.task(record.track, THREAD), "values": record.values}))


if __name__ == "__main__":
    main()
