"""Crawls in which one person, or one picture, stands beside very many names."""

import json

import numpy as np
import pytest

from support.commands import score, wdw, write_manifest
from support.shards import Photo, accuracy, crawl, learn, names_given, shard_of
from support.workspaces import Shot, learned, seen_in
from wdw_core.model.default import Default
from wdw_core.model.face_space import fit_face_space, one_face_a_name
from wdw_core.store.recognizer import Recognizer

FACES = Default(("face",))
SUBJECT, STOCK = 1, 999


def about_one_person(count):
    """Every caption also names someone who is absent, and one in four names that person first."""
    return [Photo([SUBJECT], [SUBJECT, 100 + n][:: 1 if n % 4 else -1]) for n in range(count)]


def stock_photos(names, are_copies):
    return [Photo([STOCK], [name], copy_of=10_000 if are_copies else None) for name in names]


def space_of(photos):
    return fit_face_space([one_face_a_name(shard := shard_of(photos))], shard.persons.strangers_spread)


@pytest.mark.parametrize("count", [10, 30, 100, 400])
def test_a_crawl_about_one_person_names_that_person(count):
    photos = about_one_person(count)
    assert accuracy(photos, learn(FACES, shard_of(photos))) == 1


@pytest.mark.parametrize("are_copies", [True, False])
def test_one_face_under_many_names_leaves_the_others_named(are_copies):
    photos = crawl(100)
    alone = names_given(learn(FACES, shard_of(photos)))
    with_stock = names_given(learn(FACES, shard_of(photos + stock_photos(range(100, 200), are_copies))))
    assert with_stock[:100] == alone


def test_one_face_under_many_names_is_not_the_population():
    strangers = [Photo([n], [n]) for n in range(1, 60)]
    plain, lopsided = space_of(strangers), space_of(strangers + stock_photos(range(100, 400), False))
    assert lopsided.spread == pytest.approx(plain.spread, rel=0.05)
    assert np.linalg.norm(lopsided.mean - plain.mean) < 0.01


def test_where_one_person_stands_in_captions_does_not_teach_the_prior():
    photos = [Photo([SUBJECT], [100 + n, SUBJECT]) for n in range(20)] + [Photo([SUBJECT], [SUBJECT])] * 10
    learning = learn(FACES, shard_of([*photos, Photo([7], [7, 8])]))
    assert names_given(learning)[-2:] == [[SUBJECT], [7]]


def test_copies_of_one_picture_teach_the_prior_once():
    photos, miscaptioned = crawl(100), Photo([2], [3, 2], copy_of=10_000)
    once, often = (learn(FACES, shard_of(photos + [miscaptioned] * count)).prior for count in (1, 100))
    assert often == pytest.approx(once, abs=0.05)


def test_a_name_that_is_only_ever_captioned_beside_a_known_person_does_not_take_their_face():
    photos = [Photo([SUBJECT], [SUBJECT])] * 30 + [Photo([SUBJECT], [2, SUBJECT])] * 4
    assert names_given(learn(FACES, shard_of(photos)))[-4:] == [[SUBJECT]] * 4


def test_a_lopsided_crawl_gives_one_answer_however_it_is_sharded():
    photos = about_one_person(60) + crawl(30)
    whole = learn(FACES, shard_of(photos))
    parts = learn(FACES, shard_of(photos[:25]), shard_of([]), shard_of(photos[25:], first_number=25))
    assert names_given(parts) == names_given(whole)
    assert parts.prior == pytest.approx(whole.prior, abs=1e-4)
    assert parts.space.load().spread == whole.space.load().spread


@pytest.mark.parametrize("count", [3, 100])
def test_a_workspace_about_one_person_recognises_that_person_and_no_stranger(tmp_path, count):
    shots = [Shot(f"{n}.jpg", [SUBJECT], ["Ann Lee", f"Absent Person{n}"]) for n in range(count)]
    recognizer = Recognizer(learned(tmp_path / "workspace", shots))

    def names_of(faces):
        later = [Shot(f"later-{n}.jpg", [face], []) for n, face in enumerate(faces)]
        return {recognizer.label(shot.photo_id, seen_in(shot))[0]["name"] for shot in later}

    assert names_of([SUBJECT] * 20) == {"Ann Lee"}
    assert names_of(range(100, 150)) == {None}


def test_a_hundred_real_photos_of_one_person_are_rightly_named(shared, tmp_path):
    news = shared / "data" / "news"
    captions, truth = (
        [json.loads(line) for line in (news / name).read_text().splitlines()]
        for name in ("names.jsonl", "names.truth.jsonl")
    )
    truth = [row for row in truth if any(person["identity"] == "George_W_Bush" for person in row["people"])][
        :100
    ]
    pairs = {row["file_name"]: row["pairs"] for row in captions}
    rows = [{"file_name": str(news / row["file_name"]), "pairs": pairs[row["file_name"]]} for row in truth]
    manifest, workspace = write_manifest(tmp_path / "crawl.jsonl", rows), tmp_path / "workspace"

    wdw("run", manifest, "--workspace", workspace, "--faces", "sface", WDW_MODELS=shared / "models")

    figures = score(
        "people", workspace / "annotations.parquet", write_manifest(tmp_path / "truth.jsonl", truth)
    )
    assert figures["name_accuracy"] > 0.9
