"""Small crawls, made on the spot."""

import io
import json
import tarfile
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from wdw_core.sources.crawls import read_crawl
from wdw_core.sources.entries import Entry, Skip
from wdw_core.sources.files.photos import read_photo


def photo(number=0, **options):
    file = io.BytesIO()
    Image.new("RGB", (32 + number, 32), "grey").save(file, "JPEG", **options)
    return file.getvalue()


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet(rows, **options):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file, **options)
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(file)
    return file.getvalue()


def tar(files, compression=""):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return file.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return file.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def read(source, **columns):
    """The entries and the skips."""
    items = list(read_crawl(str(source), columns))
    return tuple([item for item in items if isinstance(item, kind)] for kind in (Entry, Skip))


def contents(entries):
    return sorted((entry.caption, read_photo(entry.location)) for entry in entries)


def reasons(skips):
    return {skip.file_name: skip.reason for skip in skips}
