"""A sentence model small enough to make on the spot: each word has the vector of its topic."""

import json
import struct


def _field(number, *parts):
    """One field of a protocol buffer: a number, or the bytes of its parts."""
    if isinstance(parts[0], int):
        return _varint(number << 3) + _varint(parts[0])
    data = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def model_files(*topics):
    """Each topic is some words with spaces between them. Any other word means nothing."""
    rows = [("[UNK]", -1), *((word, n) for n, text in enumerate(topics) for word in text.split())]
    table = [float(topic == n) for _, topic in rows for n in range(len(topics))]
    floats, integers = 1, 7  # ONNX's numbers for its types

    def value(name, kind):
        return _field(1, name) + _field(2, _field(1, _field(1, kind)))

    lookup = (_field(1, "table"), _field(1, "input_ids"), _field(2, "out"), _field(4, "Gather"))
    shape = (_field(1, len(rows)), _field(1, len(topics)), _field(2, floats))
    graph = (
        _field(1, *lookup),
        _field(2, "topics"),
        _field(5, *shape, _field(8, "table"), _field(9, struct.pack(f"<{len(table)}f", *table))),
        _field(11, value("input_ids", integers)),
        _field(12, value("out", floats)),
    )
    vocabulary = {word: number for number, (word, _) in enumerate(rows)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    return {
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "onnx/model.onnx": _field(1, 8) + _field(7, *graph) + _field(8, _field(2, 13)),
    }
