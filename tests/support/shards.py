"""Small corpora as arrays, with known answers."""

import atexit
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wdw_core.model.arrays import unit
from wdw_core.model.em import Learning
from wdw_core.model.shard import Documents, Pairs, Persons, Shard
from wdw_core.pool import ThisProcess
from wdw_core.pool.map_reduce import MapReduce, Spread
from wdw_core.text.spellings import WORD_BITS
from wdw_core.vision.persons import JOINTS
from wdw_core.vision.sizes import POSE_SIZE

_SCRATCH = TemporaryDirectory(prefix="wdw-test-")
atexit.register(_SCRATCH.cleanup)

FACE_SIZE = 128
STAND, WAVE, ATTEND = 1, 2, 3


@dataclass
class Photo:
    """Who is in it from the left, and what its caption says, all as numbers."""

    people: list[int]
    names: list[int]
    actions: list[int] | None = None
    verbs: list[int] | None = None
    positions: list[int] | None = None
    copy_of: int | None = None
    not_pictured: list[int] = field(default_factory=list)


def key_for(name):
    """As of a name with two words of its own."""
    return (name << 2 * WORD_BITS) | ((name + 500_000) << WORD_BITS) | name


def face_of(person, shot, size=FACE_SIZE):
    """Two shots of one person have a cosine of about 0.65."""
    own, noise = (
        unit(np.random.default_rng(seed).normal(size=size)) for seed in ([person], [person, shot, 1])
    )
    return unit(own + 0.72 * noise)


def skeleton_of(action, mirrored=False):
    places = {"nose": (0, 0), "left_shoulder": (0.9, 1), "left_elbow": (1.1, 2.3), "left_wrist": (1.1, 3.4)}
    places |= {"left_hip": (0.6, 3.8)}
    places |= {name.replace("left", "right"): (-x, y) for name, (x, y) in places.items()}
    if action == WAVE:
        side, sign = ("right", -1) if mirrored else ("left", 1)
        places |= {f"{side}_elbow": (2 * sign, 0.7), f"{side}_wrist": (2.1 * sign, -0.6)}
    return np.array([(*places.get(joint, (0, 0)), joint in places) for joint in JOINTS], np.float16)


def shard_of(photos, first_number=0, pinned=(), forbidden=()):
    numbers = np.arange(len(photos)) + first_number
    shots = [
        number if photo.copy_of is None else photo.copy_of
        for number, photo in zip(numbers, photos, strict=True)
    ]
    faces = [
        face_of(person, shot) for photo, shot in zip(photos, shots, strict=True) for person in photo.people
    ]
    actions = [action for photo in photos for action in photo.actions or [STAND] * len(photo.people)]
    lefts = np.array(
        [(rank + 0.5) * 1000 / len(p.people) - 10 for p in photos for rank in range(len(p.people))]
    )
    names = np.array([name for photo in photos for name in photo.names], np.int64)
    noise = np.random.default_rng(first_number)
    skeletons = np.array([skeleton_of(action) for action in actions]).reshape(-1, len(JOINTS), 3)
    skeletons[..., :2] += noise.normal(0, 0.1, skeletons[..., :2].shape)
    poses = np.random.default_rng(0).normal(size=(9, POSE_SIZE))[actions] + noise.normal(
        0, 1, (len(actions), POSE_SIZE)
    )
    return Shard(
        Documents(
            key=numbers,
            copy_group=np.array(shots, np.int64),
            copies=np.array([shots.count(shot) for shot in shots], int),
            size=np.tile([1000, 200], (len(photos), 1)),
            person_count=np.array([len(photo.people) for photo in photos], int),
            pair_count=np.array([len(photo.names) for photo in photos], int),
        ),
        Persons(
            box=np.column_stack([lefts, 0 * lefts + 20, lefts + 60, 0 * lefts + 80]),
            score=np.full(len(faces), 0.9),
            sharpness=np.ones(len(faces)),
            yaw=np.zeros(len(faces)),
            face=np.array(faces, np.float16).reshape(-1, FACE_SIZE),
            skeleton=skeletons,
            pose=(poses * 10).astype(np.int8),
            pose_step=np.full(len(faces), 0.1),
            strangers_spread=0.11,
        ),
        Pairs(
            mention=np.array([key_for(name) for name in names.tolist()], np.int64),
            verb=np.array(
                [verb for photo in photos for verb in photo.verbs or [0] * len(photo.names)], np.int64
            ),
            position=np.array(
                [place for photo in photos for place in photo.positions or [0] * len(photo.names)]
            ),
            pictured=np.array(
                [name not in photo.not_pictured for photo in photos for name in photo.names], bool
            ),
            background=np.zeros(len(names), bool),
        ),
        pinned=np.array(pinned, int),
        forbidden=np.array(forbidden, int),
    )


def steps():
    """Its files go when nothing refers to them."""
    return MapReduce(ThisProcess(), Path(_SCRATCH.name))


def spread(values):
    return Spread(len(values), values.__getitem__)


def learn(method, *shards):
    learning = Learning(steps(), method, spread(shards))
    while not learning.is_finished:
        learning.iterate()
    return learning


def names_given(learning):
    """For each photo, each person's name or None."""
    photos = []
    for shard, posterior in zip(learning.shards, learning.posteriors, strict=True):
        best = posterior.assignments.best
        given = dict(
            zip(
                shard.links.person[best],
                shard.pairs.mention[shard.links.pair[best]] % 2**WORD_BITS,
                strict=True,
            )
        )
        people = iter(range(len(shard.persons.box)))
        photos += [[given.get(next(people)) for _ in range(count)] for count in shard.documents.person_count]
    return photos


def crawl(count, seed=0):
    """Twelve regulars in ones and twos, with strangers beside them and names that are not pictured."""
    chance, photos = np.random.default_rng(seed), []
    for number in range(count):
        first, second, absent = (chance.permutation(12)[:3] + 1).tolist()
        people = [first, second][: chance.integers(1, 3)]
        names = [*people, absent][: len(people) + (chance.random() < 0.4)]
        people += [1000 + number] * (chance.random() < 0.2)
        photos.append(Photo(chance.permutation(people).tolist(), names))
    return photos


def accuracy(photos, learning):
    return np.mean(
        [
            name == (person if person in photo.names else None)
            for photo, names in zip(photos, names_given(learning), strict=True)
            for person, name in zip(photo.people, names, strict=True)
        ]
    )
