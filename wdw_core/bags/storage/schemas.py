"""The columns of the tables. docs/topics.md says what they mean."""

import pyarrow as pa

_PHOTO, _FILE = ("photo_id", pa.string()), ("file_name", pa.string())
_LABEL, _PROBABILITY = ("label", pa.string()), ("probability", pa.float32())
_HALVES = pa.list_(pa.float16())

VOCABULARY = pa.schema([("centre", pa.list_(pa.float32()))])
WORDS = pa.schema([_PHOTO, ("words", pa.list_(pa.int16())), ("x", _HALVES), ("y", _HALVES)])
TOPICS = pa.schema([_PHOTO, _FILE, ("topic", pa.int32()), _PROBABILITY])
LABELS = pa.schema([_PHOTO, _FILE, _LABEL, _PROBABILITY])

# What one run's steps hand each other.
SAMPLES = pa.schema([_PHOTO, ("descriptors", _HALVES)])
EXAMPLES = pa.schema([_PHOTO, ("label", pa.int64()), ("fold", pa.int64())])
