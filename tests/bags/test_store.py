"""The flows' steps, done in this process."""

import shutil
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from wdw_core.bags.storage import classifier, discovery, examples, pictures, quantisation, vocabulary
from wdw_core.bags.storage.checks import check_topics
from wdw_core.bags.storage.collection import collection_of
from wdw_core.bags.storage.quantisation import StoredWords
from wdw_core.errors import WdwError
from wdw_core.ingest.documents import list_source, merge_documents
from wdw_core.ingest.stages import Identify
from wdw_core.pool import ThisProcess
from wdw_core.workspace import schemas
from wdw_core.workspace.opening import writing
from wdw_core.workspace.tables import write_table

POOL = ThisProcess()


def run(stage, batch=1000):
    total = stage.plan()
    for start in range(0, total, batch):
        stage.run(range(start, min(start + batch, total)))
    return total


def read(store, folder):
    list_source(store, str(folder))
    run(Identify(store))
    merge_documents(store, [str(folder)])


@contextmanager
def counted(root, folder, batch=1000):
    """Yields the words, and how many photos had to be looked at."""
    with (
        writing(root, create=True) as store,
        collection_of(store, folder and str(folder)) as photos,
    ):
        if folder:
            read(photos.store, folder)
        if not (known := vocabulary.kept_vocabulary(photos)):
            run(vocabulary.SamplePatches(photos.store), batch)
            known = vocabulary.learn_vocabulary(photos)
        words = StoredWords(photos, known)
        looked_at = run(words.stage, batch)
        words.write_skipped()
        yield words, looked_at


def find_topics(root, folder, count=3, batch=1000):
    with counted(root, folder, batch) as (words, looked_at):
        discovery.assign_topics(POOL, words, discovery.learn_topics(POOL, words, count, doublets=False))
        return pq.read_table(discovery.write_topics(words.collection, None)), looked_at


def crawl(root, folder):
    with writing(root, create=True) as store:
        read(store, folder)
    return store


def test_same_topics_whatever_the_names_batches_and_shards(tmp_path, draw, monkeypatch):
    photos, renamed = draw(tmp_path / "photos", 4), tmp_path / "renamed"
    renamed.mkdir()
    for number, path in enumerate(sorted(photos.glob("*/*"), reverse=True)):
        shutil.copy(path, renamed / f"{number}.png")
    first = find_topics(tmp_path / "one", photos)[0].sort_by("photo_id")
    monkeypatch.setattr(quantisation, "_PHOTOS_A_SHARD", 1)
    second = find_topics(tmp_path / "two", renamed, batch=5)[0].sort_by("photo_id")
    assert first.select(["photo_id", "topic"]) == second.select(["photo_id", "topic"])
    assert first["probability"].to_pylist() == pytest.approx(second["probability"].to_pylist(), abs=1e-5)


def test_a_rerun_looks_only_at_new_photos_until_they_have_doubled(tmp_path, draw):
    photos, root = draw(tmp_path / "photos", 2), tmp_path / "workspace"
    first, looked_at = find_topics(root, photos)
    assert looked_at == 6
    assert find_topics(root, photos) == (first, 0)
    assert find_topics(root, draw(photos, 1, seed=1))[1] == 3
    assert find_topics(root, draw(photos, 1, seed=2))[1] == 12
    assert len(list(root.glob("bags/*/words-*"))) == 1


def test_a_folder_is_what_it_holds_now(tmp_path, draw):
    photos = draw(tmp_path / "photos", 2)
    find_topics(tmp_path / "workspace", photos)
    (photos / "down" / "0-0.png").rename(photos / "moved.png")
    (photos / "down" / "0-1.png").unlink()
    shutil.copy(photos / "moved.png", photos / "copy.png")
    names = find_topics(tmp_path / "workspace", photos)[0]["file_name"].to_pylist()
    assert names == sorted(str(path.relative_to(photos)) for path in photos.rglob("*.png"))


def test_a_folder_changes_nothing_outside_bags(tmp_path, draw):
    root = crawl(tmp_path / "workspace", draw(tmp_path / "crawl", 1)).root

    def files():
        return {
            path: path.read_bytes()
            for path in root.rglob("[!.]*.*")
            if path.is_file() and "bags" not in path.parts
        }

    before = files()
    find_topics(root, draw(tmp_path / "photos", 1, seed=1))
    assert files() == before


def test_the_workspaces_table_has_each_photo_once(tmp_path, draw):
    photos = draw(tmp_path / "crawl", 2)
    shutil.copy(photos / "down" / "0-0.png", photos / "copy.png")
    root = crawl(tmp_path / "workspace", photos).root
    find_topics(root, None)
    table = pq.read_table(root / "topics.parquet")
    assert table.schema.names == ["photo_id", "file_name", "topic", "probability"]
    assert table.schema.types[2:] == [pa.int32(), pa.float32()]
    assert len(table) == len(table["photo_id"].unique()) == 6


def test_a_rerun_replaces_its_own_table_and_sheets(tmp_path, draw):
    root, table, folder = tmp_path / "workspace", tmp_path / "topics.parquet", tmp_path / "sheets"
    with counted(root, draw(tmp_path / "photos", 1)) as (words, _):
        model = discovery.learn_topics(POOL, words, 2, doublets=False)
        discovery.assign_topics(POOL, words, model)
        for _ in range(2):
            _, output, sheets = check_topics(root, words.collection.source, 2, table, folder)
            assert discovery.write_topics(words.collection, output) == table
            assert pictures.draw_topics(POOL, words, model, sheets) == folder
    assert (len(pq.read_table(table)), len(list(folder.iterdir()))) == (3, 4)


def test_more_topics_than_photos_are_refused(tmp_path, draw):
    with pytest.raises(WdwError, match="4 topics are more than the 3 different usable photos"):
        find_topics(tmp_path / "workspace", draw(tmp_path / "photos", 1), count=4)


def test_only_blank_photos_are_refused(tmp_path):
    Image.new("RGB", (50, 50)).save(tmp_path / "black.png")
    with pytest.raises(WdwError, match=r"no usable photo.*blank"):
        find_topics(tmp_path / "workspace", tmp_path, count=1)


def test_a_class_without_usable_photos_is_named(tmp_path, draw):
    photos, root = draw(tmp_path / "photos", 1), tmp_path / "workspace"
    (photos / "void").mkdir()
    with pytest.raises(WdwError, match="The class void is empty"):
        examples.classes_of(root, str(photos))
    Image.new("RGB", (50, 50)).save(photos / "void" / "black.png")
    with counted(root, photos) as (words, _), pytest.raises(WdwError, match="class void has no usable photo"):
        examples.list_examples(words, examples.classes_of(root, str(photos)))


def test_one_class_is_refused(tmp_path, draw):
    with pytest.raises(WdwError, match="two or more classes"):
        examples.classes_of(tmp_path, str(draw(tmp_path, 1, ["down"])))


def test_verbs_teach_by_each_photos_surest_person(tmp_path, draw, monkeypatch):
    monkeypatch.setattr(quantisation, "_PHOTOS_A_SHARD", 2)
    store = crawl(
        tmp_path / "workspace", draw(draw(tmp_path / "crawl", 5, ["across", "down"]), 2, ["slanted"])
    )
    verbs = {"across": "lie", "down": "stand", "slanted": "lean"}
    rows = [
        {"photo_id": document["photo_id"], "verb_class": verb, "confidence": confidence}
        for document in store.documents.read().to_pylist()
        for verb, confidence in (("look", 0.4), (verbs[document["file_name"].split("/")[0]], 0.9), (None, 1))
    ]
    write_table(
        pa.Table.from_pylist(rows, schemas.ANNOTATIONS), store.root / "current" / "annotations.parquet"
    )
    with counted(store.root, None) as (words, _):
        trained = classifier.train(POOL, examples.list_examples(words, examples.classes_of(store.root, None)))
        assert sum(classifier.label_photos(POOL, words, trained)) == 12
    assert trained.classes == ["lie", "stand"]  # Two photos are too few for "lean".
    assert trained.confusion.tolist() == [[5, 0], [0, 5]]
