"""The columns of every table. docs/workspace.md says what they mean."""

import pyarrow as pa

from wdw_core.vision.sizes import VECTOR_SIZE

FORMAT_VERSION = 2


def _columns(kind: pa.DataType, *names: str) -> list[pa.Field]:
    return [pa.field(name, kind) for name in names]


def _texts(*names: str) -> list[pa.Field]:
    return _columns(pa.string(), *names)


_DAY, _FLOAT, _INT, _FLAG = pa.date32(), pa.float32(), pa.int32(), pa.bool_()
_VECTOR, _TEXT_LIST = pa.list_(pa.float16()), pa.list_(pa.string())
_BOX = _columns(_FLOAT, "x0", "y0", "x1", "y1")
_IDS = _texts("document_id", "photo_id")
_ORIGIN = _texts("source", "file_name", "caption")
_DETAILS = [*_columns(_DAY, "taken", "published"), *_texts("outlet", "page_url", "credit", "rights")]
_CREDITS = [("taken", _DAY), *_texts("credit", "rights")]
_CUES = [*_texts("position"), *_columns(_FLAG, "pictured", "background")]
_PAIRS = ("pairs", pa.list_(pa.struct([*_texts("name", "verb"), *_CUES])))
_TAGS = ("tags", pa.list_(pa.struct([*_texts("name"), ("area", pa.list_(pa.float64()))])))
_MINING = ("mining_forbidden", _FLAG)
_ADDED = ("added", _DAY)

# What the crawls gave.
_GIVEN = [*_ORIGIN, _PAIRS, *_DETAILS, *_texts("extra", "location"), _MINING]
ENTRIES = pa.schema([*_GIVEN, *_texts("file_id", "sidecars", "encoding")])
DOCUMENTS = pa.schema([*_IDS, *_GIVEN, ("embedded_taken", _DAY), *_texts("reading_id"), _TAGS, _ADDED])
ENCODINGS = pa.schema(_texts("source", "encoding"))
SKIPPED = pa.schema(_texts("file_name", "reason", "detail", "source"))

# The stages' tables. The first column of each is its key.
_EMBEDDED = [*_texts("caption"), *_CREDITS, _MINING, ("people", _TEXT_LIST), _TAGS, *_texts("doubt")]
FILES = pa.schema([*_texts("file_id", "photo_id"), *_EMBEDDED])
_QUALITY = _columns(_FLOAT, "score", "sharpness", "yaw")
PERSON = pa.struct([*_BOX, *_QUALITY, *_columns(_VECTOR, "face", "skeleton", "pose")])
_PICTURE = [*_texts("photo_id"), *_columns(_INT, "width", "height"), ("fingerprint", pa.binary())]
PHOTOS = pa.schema([*_PICTURE, ("persons", pa.list_(PERSON)), ("turn", pa.int8())])
PICTURES = pa.schema([*_PICTURE, ("persons", pa.list_(pa.struct(_BOX))), ("turn", pa.int8())])
"""The photos table, read without its descriptors."""
PARSED_PAIRS = pa.list_(pa.struct([*_texts("name", "verb"), *_CUES, *_texts("phrase", "sense")]))
_EMBEDDING = ("vector", pa.binary(VECTOR_SIZE))
VECTORS = pa.schema([*_texts("photo_id"), _EMBEDDING, ("persons", pa.list_(pa.struct([*_BOX, _EMBEDDING])))])
"""SigLIP's embeddings of a photo and its persons. `workspace/vectors.py` reads them."""
TEXTS = pa.schema([*_texts("text_id"), ("vector", _VECTOR)])
READINGS = pa.schema(
    [*_texts("reading_id"), ("pairs", PARSED_PAIRS), *_CREDITS, *_texts("problem", "language")]
)
FAILURES = pa.schema(_texts("key", "reason", "detail"))
PHOTO_IDS = pa.schema(_texts("photo_id"))
DOCUMENT_IDS = pa.schema(_texts("document_id"))

# Corrections, tombstones and the roster.
_FACE = [*_texts("photo_id", "picture"), ("box", pa.list_(pa.float64()))]
_TIME = ("time", pa.timestamp("us", "UTC"))
_CHANGE = [*_texts("name", "verb", "into", "undoes"), *_columns(_TEXT_LIST, "mentions", "companions")]
_CHANGE += [*_texts("name_id", "into_id"), ("namesake_ids", _TEXT_LIST)]
CORRECTIONS = pa.schema([*_texts("correction_id"), _TIME, *_texts("author", "action"), *_FACE, *_CHANGE])
TOMBSTONES = pa.schema([*_texts("spelling"), *_FACE, ("is_spared", _FLAG), _TIME])
_LISTED = [*_texts("name"), ("aliases", _TEXT_LIST), *_texts("id", "name_id"), ("keys", pa.list_(pa.int64()))]
ROSTER = pa.schema([*_LISTED, ("columns", pa.map_(pa.string(), pa.string()))])

# The model.
CENTRES = pa.schema([*_columns(pa.int64(), "key", "slot"), ("weight", pa.float64()), ("mean", _VECTOR)])
PEOPLE = pa.schema([*CENTRES, *_texts("name", "name_id"), ("certainty", _FLOAT)])
MENTIONS = pa.schema([("key", pa.int64()), *_texts("mention", "mention_id", "name", "name_id")])

# The result.
_DOCUMENT = [*_IDS, *_texts("copy_group"), *_ORIGIN, *_DETAILS]
_LABEL = _texts("mention", "name", "verb", "name_id", "verb_class")
_EVIDENCE = [("confidence", _FLOAT), *_texts("labelled_by", "face_group", "outside_id", "doubt")]
_SEEN = [*_texts("action"), ("action_confidence", _FLOAT)]
ANNOTATIONS = pa.schema(
    [*_DOCUMENT, ("person", _INT), *_BOX, *_LABEL, *_EVIDENCE, *_SEEN, *_texts("language"), _ADDED]
)
NAMES = pa.schema(_texts("name"))
_PLACED = [("person", _INT), *_texts("phrase")]
_RUNNERS_UP = ("runners_up", pa.list_(pa.struct([("person", _INT), ("probability", _FLOAT)])))
PAIRS = pa.schema([*_IDS, *_texts("file_name"), ("pair", _INT), *_LABEL, *_CUES, *_PLACED, _RUNNERS_UP])
CONSTRAINED = pa.schema([*ANNOTATIONS, ("corrections", _TEXT_LIST)])
_HASH = pa.binary(32)
_CODED_FACES = ("faces", pa.list_(pa.struct([("code", _HASH), ("frame", pa.binary(16))])))
PRINTS = pa.schema([*_texts("photo_id", "copy_group"), ("fingerprint", _HASH), _CODED_FACES])
PROBLEMS = pa.schema([*_texts("photo_id", "awaits"), *SKIPPED])
_NAMED_FACE = [*_texts("file_name"), ("person", _INT), *_BOX, *_texts("name", "name_id")]
CHANGES = pa.schema(
    [*_texts("change"), *_IDS, *_NAMED_FACE, *_texts("former_name", "former_name_id"), ("faces", pa.int64())]
)

# Audits: the faces that were drawn, as the result named them then, and what reviewers said of them.
_DRAW = [*_texts("audit_id", "result_id", "filter"), *_columns(pa.int64(), "seed", "population"), _TIME]
SAMPLES = pa.schema([*_DRAW, ("item", _INT), *_IDS, *_NAMED_FACE, *_texts("labelled_by")])
ANSWERS = pa.schema([*_texts("audit_id"), ("item", _INT), *_texts("answer", "author"), _TIME])
