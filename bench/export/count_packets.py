"""Prints how many packets a trace of skopa's has: count_packets.py TRACE

Perfetto's own engine takes a minute to load one of this size."""
import sys
import zlib
from typing import BinaryIO

# Every packet but the first has these fields after its time: sequence 1, which needs its state.
SEQUENCE = b"\x50\x01\x68\x02"


def read_number(file: BinaryIO) -> int:
    byte = file.read(1)[0]
    return byte if byte < 0x80 else byte - 0x80 + (read_number(file) << 7)


def main() -> None:
    count = 0
    with open(sys.argv[1], "rb") as file:
        while file.read(1):
            _length, _tag, size = (read_number(file) for _ in range(3))
            count += zlib.decompress(file.read(size)).count(SEQUENCE)
    print(count)


main()
