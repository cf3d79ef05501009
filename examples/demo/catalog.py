"""Something to profile in Python: it builds a catalog, packs it, and searches it."""
import json
import random
import re
import zlib

Item = dict[str, str]


def build(count: int) -> list[Item]:
    return [{"id": str(i), "name": f"item {random.randrange(10**6)}"} for i in range(count)]


def pack(items: list[Item]) -> bytes:
    return zlib.compress(json.dumps(items).encode())


def unpack(packed: bytes) -> list[Item]:
    items: list[Item] = json.loads(zlib.decompress(packed))
    return items


def count_doubled_digits(items: list[Item]) -> int:
    return sum(1 for item in items if re.search(r"(\d)\1", item["name"]))


def main() -> None:
    random.seed(1)
    for _ in range(4):
        items = unpack(pack(build(100_000)))
        items.sort(key=lambda item: item["name"])
        print(count_doubled_digits(items))


main()
