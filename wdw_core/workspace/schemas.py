"""The columns of every table. docs/workspace.md says what they mean."""

import pyarrow as pa

FORMAT_VERSION = 2

_TEXT, _DAY, _FLOAT = pa.string(), pa.date32(), pa.float32()
_VECTOR = pa.list_(pa.float16())
_BOX = [(name, _FLOAT) for name in ("x0", "y0", "x1", "y1")]
_ORIGIN = [("source", _TEXT), ("file_name", _TEXT), ("caption", _TEXT)]
_DETAILS = [("taken", _DAY), ("published", _DAY)] + [
    (name, _TEXT) for name in ("outlet", "page_url", "credit", "rights")
]
_CUES = [("position", _TEXT), ("pictured", pa.bool_()), ("background", pa.bool_())]
_PAIR_LIST = pa.list_(pa.struct([("name", _TEXT), ("verb", _TEXT), *_CUES]))
_LABEL = [(name, _TEXT) for name in ("mention", "name", "verb", "name_id", "verb_class")]
_PROBLEM = [("reason", _TEXT), ("detail", _TEXT)]

# What the crawls gave.
_MINING = ("mining_forbidden", pa.bool_())
_GIVEN = [*_ORIGIN, ("pairs", _PAIR_LIST), *_DETAILS, ("extra", _TEXT), ("location", _TEXT), _MINING]
ENTRIES = pa.schema([*_GIVEN, ("file_id", _TEXT)])
DOCUMENTS = pa.schema(
    [("document_id", _TEXT), ("photo_id", _TEXT), *_GIVEN, ("embedded_taken", _DAY), ("reading_id", _TEXT)]
)
SKIPPED = pa.schema([("file_name", _TEXT), *_PROBLEM, ("source", _TEXT)])

# The stages' tables. The first column of each is its key.
FILES = pa.schema(
    [
        ("file_id", _TEXT),
        ("photo_id", _TEXT),
        ("caption", _TEXT),
        ("taken", _DAY),
        ("credit", _TEXT),
        ("rights", _TEXT),
        _MINING,
        ("people", pa.list_(_TEXT)),
    ]
)
PERSON = pa.struct(
    [
        *_BOX,
        ("score", _FLOAT),
        ("sharpness", _FLOAT),
        ("yaw", _FLOAT),
        ("face", _VECTOR),
        ("skeleton", _VECTOR),
        ("pose", _VECTOR),
    ]
)
PHOTOS = pa.schema(
    [
        ("photo_id", _TEXT),
        ("width", pa.int32()),
        ("height", pa.int32()),
        ("fingerprint", pa.binary()),
        ("persons", pa.list_(PERSON)),
    ]
)
PICTURES = PHOTOS.set(PHOTOS.get_field_index("persons"), pa.field("persons", pa.list_(pa.struct(_BOX))))
"""The photos table, read without its descriptors."""
READINGS = pa.schema(
    [
        ("reading_id", _TEXT),
        ("pairs", _PAIR_LIST),
        ("taken", _DAY),
        ("credit", _TEXT),
        ("rights", _TEXT),
        ("problem", _TEXT),
    ]
)
FAILURES = pa.schema([("key", _TEXT), *_PROBLEM])
DOCUMENT_IDS = pa.schema([("document_id", _TEXT)])
AGREEMENT = pa.schema([("document_id", _TEXT), ("photo_id", _TEXT), ("share", _FLOAT)])
COPIES = pa.schema([("photo_id", _TEXT), ("copy_group", _TEXT), ("copies", pa.int64())])

# Corrections and tombstones.
_BOX_LIST = ("box", pa.list_(pa.float64()))
_TIME = ("time", pa.timestamp("us", "UTC"))
CORRECTIONS = pa.schema(
    [
        ("correction_id", _TEXT),
        _TIME,
        *((name, _TEXT) for name in ("author", "action", "photo_id", "picture")),
        _BOX_LIST,
        *((name, _TEXT) for name in ("name", "verb", "into", "undoes")),
        *((name, pa.list_(_TEXT)) for name in ("mentions", "companions")),
    ]
)
TOMBSTONES = pa.schema(
    [
        ("spelling", _TEXT),
        ("photo_id", _TEXT),
        ("picture", _TEXT),
        _BOX_LIST,
        ("is_spared", pa.bool_()),
        _TIME,
    ]
)

# The model.
_KEY = ("key", pa.int64())
CENTRES = pa.schema([_KEY, ("slot", pa.int64()), ("weight", pa.float64()), ("mean", _VECTOR)])
PEOPLE = pa.schema([*CENTRES, ("name", _TEXT), ("name_id", _TEXT)])
MENTIONS = pa.schema([_KEY, *((name, _TEXT) for name in ("mention", "mention_id", "name", "name_id"))])

# The result.
ANNOTATIONS = pa.schema(
    [
        ("document_id", _TEXT),
        ("photo_id", _TEXT),
        ("copy_group", _TEXT),
        *_ORIGIN,
        *_DETAILS,
        ("person", pa.int32()),
        *_BOX,
        *_LABEL,
        ("confidence", _FLOAT),
        ("labelled_by", _TEXT),
    ]
)
PAIRS = pa.schema(
    [
        ("document_id", _TEXT),
        ("photo_id", _TEXT),
        ("file_name", _TEXT),
        ("pair", pa.int32()),
        *_LABEL,
        *_CUES,
        ("person", pa.int32()),
    ]
)
CONSTRAINED = pa.schema([*ANNOTATIONS, ("corrections", pa.list_(_TEXT))])
