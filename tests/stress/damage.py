"""Seeded harm to a file: slips that leave it text, and noise that need not."""

import gzip
import struct
import zlib
from random import Random

ODD_WORDS = """
    0 1 2 3 -1 -9 0.5 10.5 1,5 007 +1 .5 5. 1e3 1E-2 1e 1e+ e5 1.2.3 --1 0x10 1d3
    1e30 1e308 -1e308 1e400 1e-400 4294967297 9223372036854775808
    . - NA nan NaN inf -inf #N/A null x A T AT chr2 X 0|1 1/1 0|2 ./. 0|1|1 : 1:2 é
"""
ODD_CELLS = [*ODD_WORDS.split(), "", "a b", "9" * 5000]
ODD_BYTES = [
    *(bytes([x]) for x in b"\0\t\n\r \"'#%,.-:;=|eE\x0c\x1c\x7f\xff"),
    *(x.encode() for x in ["\ufeff", "\xa0", "\u2028", "²", "٣", '""', " " * 300, "\n#\n"]),
]


def slipped(rng: Random, rows: list[list[str]], separator: str) -> str:
    """The rows as text, with a cell or a row changed, lost, added or moved, or the end cut off."""
    rows = [list(row) for row in rows]
    for _ in range(rng.choice([1, 1, 2])):
        i, j = rng.randrange(len(rows)), rng.randrange(len(rows))
        row, k = rows[i], rng.randrange(len(rows[i]) or 1)
        match rng.randrange(10):
            case 0:
                del row[k : k + 1]
            case 1:
                row.insert(k, rng.choice(ODD_CELLS))
            case 2:
                rows[i] = []
            case 3:
                rows.insert(j, list(row))
            case 4:
                rows[i], rows[j] = rows[j], row
            case 5:
                rows[i], rows[j] = [], rows[j] + row
            case _:
                row[k : k + 1] = [rng.choice(ODD_CELLS)]
    text = joined(rows, separator)
    return text[: rng.randrange(len(text))] if rng.random() < 0.1 else text


def noisy(rng: Random, data: bytes) -> bytes:
    """With bytes changed, lost, added or repeated anywhere, sometimes after compression."""
    noise = bytearray(gzip.compress(data, mtime=0) if rng.random() < 0.05 else data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        start = rng.randrange(len(noise) + 1)
        stop = start + rng.choice([0, 1, 1, 2, 10, 1000])
        repeated, cell = noise[start:stop] * 2, rng.choice(ODD_CELLS).encode()
        noise[start:stop] = rng.choice([b"", repeated, cell, *rng.choices(ODD_BYTES, k=3)])
    return bytes(noise)


def garbled(rng: Random, data: bytes) -> bytes:
    """With binary data in mind: a bit or a byte changed, or a few bytes lost or repeated."""
    noise = bytearray(data)
    for _ in range(rng.choice([1, 1, 1, 3])):
        i = rng.randrange(len(noise))
        if rng.random() < 0.15:
            stop = i + rng.choice([1, 2, 4, 8])
            noise[i:stop] = noise[i:stop] * rng.choice([0, 2])
        else:
            flipped, odd = noise[i] ^ 1 << rng.randrange(8), rng.choice(b"\0\1\7\x17\x80\x81\xff")
            noise[i] = rng.choice([flipped, odd, rng.randrange(256)])
    return bytes(noise)


def bgzf_blocks(data: bytes, size: int) -> list[bytes]:
    """Compressed ``size`` bytes at a time. The last block is the empty one that closes a file."""
    blocks = []
    for part in [*(data[i : i + size] for i in range(0, len(data), size)), b""]:
        packed = zlib.compress(part, wbits=-15)
        head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\6\0BC\2\0" + struct.pack("<H", len(packed) + 25)
        blocks.append(head + packed + struct.pack("<II", zlib.crc32(part), len(part)))
    return blocks


def joined(rows: list[list[str]], separator: str) -> str:
    return "".join(separator.join(row) + "\n" for row in rows)
