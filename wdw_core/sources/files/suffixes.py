"""Tells photos, manifests and archives apart by the ends of their names."""

import posixpath
import re

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".avif", ".tif", ".tiff", ".gif", ".bmp"}
PHOTO_SUFFIXES |= {".heic", ".heif", ".hif", ".mpo"}
_RAW = """3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl sr2 srf srw
    x3f"""
RAW_SUFFIXES = {f".{suffix}" for suffix in _RAW.split()}
TEXT_MANIFEST_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
MANIFEST_SUFFIXES = (*TEXT_MANIFEST_SUFFIXES, ".xlsx", ".parquet")
_ARCHIVE = re.compile(r"\.(zip|tar|tar\.(gz|bz2|xz)|tgz|tbz2?|txz)$", re.I)


def suffix_of(name: str) -> str:
    return posixpath.splitext(name)[1].lower()


def is_photo(name: str) -> bool:
    return suffix_of(name) in PHOTO_SUFFIXES


def is_manifest(name: str) -> bool:
    return suffix_of(name) in MANIFEST_SUFFIXES


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def without_archive_suffix(name: str) -> str:
    return _ARCHIVE.sub("", name)
