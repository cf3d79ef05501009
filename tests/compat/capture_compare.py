"""Compares what capture_reader.py finds in a capture with skopa's database of it, cell by cell.

python3 capture_compare.py CAPTURE DATABASE prints what differs, and then how much it compared.
"""
import sqlite3
import sys
from typing import Any, Dict, Iterator, List, Tuple

from capture_reader import PROCESS, STACK, THREAD, Capture, Record, Stack, read

# docs/outputs/tables.md and docs/outputs/gpu-tables.md give these tables the spelling of rocpd.
ROCPD = ("regions", "kernels", "memory_copies")
SLICE = 1


def plain(cell: Any) -> Any:
    """An integer past 2^63 is stored as its digits."""
    return int(cell) if isinstance(cell, bytes) else cell


def expected_row(capture: Capture, record: Record) -> Dict[str, Any]:
    table = record.schema.name
    time = "start" if table in ROCPD else "start_ns" if record.schema.shape == SLICE else "time_ns"
    row: Dict[str, Any] = {time: record.time, "pid": capture.task(record.track, PROCESS),
                           "tid": capture.task(record.track, THREAD), **record.values}
    if table == "regions":
        row["marker_category"] = row.pop("category")
    if table == "memory_copies":
        row["name"] = "MEMORY_COPY_" + row["name"].upper().replace(" ", "_")
    return row


def outline(stack: Stack) -> Tuple[str, List[Tuple[Any, ...]]]:
    return stack.status, [(frame.function, frame.module, frame.file, frame.line or None,
                           frame.flags & 1, frame.address) for frame in stack.frames]


def stored_stack(database: sqlite3.Connection, row: sqlite3.Row, name: str) -> Any:
    frames = database.execute(
        "SELECT function, module, file, line, inlined, coalesce(address, 0) FROM stack_frames"
        " WHERE stack_id = ? ORDER BY depth", [row[name + "_id"]]).fetchall()
    return (row[name + "_status"], [tuple(map(plain, each)) for each in frames]) if frames else None


def record_pairs(capture: Capture, database: sqlite3.Connection) -> Iterator[Tuple[str, Any, Any]]:
    for schema in capture.schemas.values():
        records = [record for record in capture.records if record.schema.name == schema.name]
        marked = " WHERE marker_category IS NOT NULL" if schema.name == "regions" else ""
        rows = database.execute(f'SELECT * FROM "{schema.name}"{marked}').fetchall()
        yield f"rows of {schema.name}", len(records), len(rows)
        stacks = [column.name for column in schema.fields if column.type == STACK]
        for record, row in zip(records, rows):
            for name, value in expected_row(capture, record).items():
                if name in stacks:
                    yield name, value and outline(value), stored_stack(database, row, name)
                else:
                    yield f"{schema.name}.{name}", value, plain(row[name])


def other_pairs(capture: Capture, database: sqlite3.Connection) -> Iterator[Tuple[str, Any, Any]]:
    def select(sql: str) -> List[Tuple[Any, ...]]:
        return [tuple(row) for row in database.execute(sql)]

    facts = dict(capture.facts)
    if capture.lost_chunks or not capture.has_end:
        facts["complete"] = "0"
    stored = {key: value for key, value in select("SELECT key, value FROM run")}
    yield "facts", facts, {key: stored.get(key) for key in facts}
    yield "lost chunks", capture.lost_chunks, int(stored.get("lost_chunks", 0))
    notices = [tuple(text or None for text in notice) for notice in capture.notices]
    told = select("SELECT source, what, remedy, subject FROM notices")
    yield "notices", notices, told[:len(notices)]
    processes = [(track.number, track.parent_pid or None, track.name, track.command)
                 for _, track in sorted(capture.tracks.items()) if track.kind == PROCESS]
    yield "processes", processes, select("SELECT pid, parent_pid, name, command FROM processes")
    threads = {(capture.task(number, PROCESS), track.number, track.name)
               for number, track in capture.tracks.items() if track.kind == THREAD and track.name}
    yield "threads", threads, threads & set(select("SELECT pid, tid, name FROM threads"))


def main() -> None:
    capture = read(sys.argv[1])
    database = sqlite3.connect(sys.argv[2])
    database.row_factory = sqlite3.Row
    for pairs in (record_pairs, other_pairs):
        for what, found, stored in pairs(capture, database):
            if found != stored:
                print(f"{what}: {found!r:.300} is read, and skopa has {stored!r:.300}")
    print(f"{len(capture.records)} records of {len(capture.schemas)} schemas")


if __name__ == "__main__":
    main()
