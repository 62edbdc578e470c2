"""Runs the model over the shards on any pool, and writes the draft of a result."""

from dataclasses import asdict, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from wdw_core.corrections.decisions import Decisions
from wdw_core.ingest.checks import check_has_model
from wdw_core.ingest.copies import find_copies
from wdw_core.learning.shard_writer import ShardWriter
from wdw_core.learning.shards import LoadedShard, load_shard, plan_shards
from wdw_core.learning.stock_photos import find_stock_uses
from wdw_core.learning.stored_model import Partition, StoredModel
from wdw_core.learning.unnamed_faces import recognize_and_group
from wdw_core.model.arrays import owners_of
from wdw_core.model.assignments import Assignments
from wdw_core.model.centres import Clustering
from wdw_core.model.em import Inference, Learning, regroup, restrict
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.identities import Identities, Mentions, NameArray, resolve_names
from wdw_core.model.options import LearningOptions
from wdw_core.model.points import LinkValues, values_of_shard
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool
from wdw_core.workspace.columns import numbers
from wdw_core.workspace.layout import Workspace
from wdw_core.workspace.results import Result
from wdw_core.workspace.switch import copy_of_current, link_tree, new_draft


class Labelling:
    """Loads the shards and sets EM up. With no options, the last model is applied to the new documents."""

    def __init__(self, pool: Pool, workspace: Workspace, options: LearningOptions | None) -> None:
        self.pool, self.workspace = pool, workspace
        self.earlier, self.decisions = copy_of_current(workspace), Decisions.read(workspace)
        self.applied: Result | None = None
        """The result whose model is applied, if none is learned."""
        if not options:
            check_has_model(workspace)
        self.options = options or (self.earlier or workspace.result).summary.options
        if self.earlier and not options:
            if workspace.erasure_mark.exists():  # The model still holds faces that have been taken out.
                options = self.options
            else:
                # The model's centres lie under the names that it knew, so later merges do not apply to EM.
                known = self.earlier.summary.learning["merges"]
                merges = [merge for merge in self.decisions.merges if merge.correction_id in known]
                self.decisions, self.applied = replace(self.decisions, merges=merges), self.earlier
        find_copies(pool, workspace)
        pool.gather([pool.submit(find_stock_uses, workspace)])
        self.key_ranges = plan_shards(workspace)
        annotated = self.applied and self.applied.uncorrected.annotations
        # Shards are loaded by tasks, so that a dead worker's can be loaded again.
        self.loaded = [
            pool.submit(load_shard, workspace, key_range, self.decisions, annotated)
            for key_range in self.key_ranges
        ]
        shards = [pool.submit(attrgetter("shard"), loaded) for loaded in self.loaded]
        self.learning = Learning(pool, options.build(), restrict(pool, shards, options)) if options else None
        self.inference = self.learning or self._apply(shards)

    def write(self) -> tuple[Result, dict[str, Any]]:
        """Writes the draft. Returns it with the record of its learning, for the summary."""
        submit, inference, draft = self.pool.submit, self.inference, new_draft(self.workspace)
        model = StoredModel(draft.model_folder)
        if self.learning:
            self.learning.discount_circular_evidence()
            self._write_model(model)
        elif self.applied:
            link_tree(self.applied.model_folder, draft.model_folder)
        inference.release_centres()
        posteriors = inference.posteriors
        found = list(map(partial(submit, inference.method.calibrated), inference.shards, posteriors))
        mentions = [submit(_mentions, n, one, found[n], inference.space) for n, one in enumerate(self.loaded)]
        # Poses are most of a shard, and are no longer needed.
        self.loaded = [submit(_without_poses, loaded) for loaded in self.loaded]
        inference.shards = [submit(Shard.without_poses, shard) for shard in inference.shards]
        mentions = regroup(self.pool, mentions)
        names = [self._names(part, (number, len(mentions))) for number, part in enumerate(mentions)]
        labels = self._label_pairs(model, names, mentions)
        if self.applied:
            limits = [submit(_limits, *pair, inference.space) for pair in zip(names, mentions, strict=True)]
            found = [submit(_limited, n, shard, found[n], limits) for n, shard in enumerate(inference.shards)]
        # A model of format 1 has no record of recognition, and does not know which of its names are sure.
        record = self._record()
        recognizes = record.get("recognition", False) and self.options.method == "default"
        by_shard = list(zip(inference.shards, found, labels, strict=True))
        others = recognize_and_group(
            self.pool, model, by_shard, self.decisions, recognizes, bool(self.applied)
        )
        written = []
        for number, key_range in enumerate(self.key_ranges):
            writer = ShardWriter(self.workspace, draft, self.applied, key_range, inference.method)
            parts = (
                each[number] for each in (self.loaded, inference.shards, posteriors, found, labels, others)
            )
            written.append(submit(writer.write, self.decisions, *parts))
        self.pool.gather(written)
        return draft, record

    def _apply(self, shards: list[Handle]) -> Inference:
        """Runs one E-step with the stored model."""
        assert self.applied
        submit, count = self.pool.submit, len(shards)
        model, method = StoredModel(self.applied.model_folder), self.options.build()
        inference = Inference(self.pool, method, shards, submit(model.space), model.prior())
        for cue in method.cues:
            centres = [submit(model.centres, cue.name, (number, count)) for number in range(count)]
            inference.use_centres(cue.name, centres)
        inference.use_global_model(submit(model.global_model))
        inference.e_step()
        return inference

    def _label_pairs(self, model: StoredModel, names: list[Handle], mentions: list[Handle]) -> list[Handle]:
        """Stores each partition's names, and returns the labels of each shard's pairs."""
        submit = self.pool.submit
        labels = [submit(_labels, *pair, self.inference.space) for pair in zip(names, mentions, strict=True)]
        if not self.applied:
            self.pool.gather([submit(model.write_names, *each) for each in enumerate(names)])
        return [submit(_labels_of_shard, *each, labels) for each in enumerate(self.loaded)]

    def _names(self, mentions: Handle, partition: Partition) -> Handle:
        """Joins a partition's mentions into names. An applied model keeps the names that it has."""
        submit, stored = self.pool.submit, self.earlier and StoredModel(self.earlier.model_folder)
        earlier = stored and submit(stored.names, partition, bool(self.applied))
        return earlier if self.applied else submit(resolve_names, mentions, self.inference.space, earlier)

    def _write_model(self, model: StoredModel) -> None:
        submit, inference = self.pool.submit, self.inference
        written = [submit(model.write_shared, inference.space, inference.prior, inference.global_model)]
        for cue, clusterings in inference.clusterings.items():
            written += [submit(_write_centres, model, cue, *numbered) for numbered in enumerate(clusterings)]
        self.pool.gather(written)

    def _record(self) -> dict[str, Any]:
        if self.applied:
            return self.applied.summary.learning | {"applied": True}
        assert self.learning
        iterations = [asdict(iteration) for iteration in self.learning.history]
        return asdict(self.options) | {
            "converged": self.learning.has_converged,
            "iterations": iterations,
            "merges": [merge.correction_id for merge in self.decisions.merges],
        }


def _mentions(number: int, loaded: LoadedShard, found: Assignments, space: FaceSpace) -> Mentions:
    """Lists a shard's mentions, each with the face that it was given."""
    shard, count = loaded.shard, len(loaded.pairs)
    best = found.best[shard.persons.has_face[shard.links.person[found.best]]]
    faces, confidence = np.zeros((count, len(space.mean)), np.float16), np.zeros(count)
    faces[shard.links.pair[best]] = space.whiten(shard.persons.face[shard.links.person[best]])
    confidence[shard.links.pair[best]] = found.marginals[best]
    document = owners_of(shard.documents.pair_count)
    groups = shard.documents.copy_group[document]
    key, text = numbers(loaded.pairs["key"]), numbers(loaded.pairs["mention"])
    points = key, faces, groups, groups, shard.companions, np.full(count, number), np.arange(count)
    is_pinned = np.isin(np.arange(count), shard.links.pair[shard.pinned])
    return Mentions(*points, text, confidence, is_pinned, shard.documents.key[document])


def _without_poses(loaded: LoadedShard) -> LoadedShard:
    return replace(loaded, shard=loaded.shard.without_poses())


def _labels(names: Identities, mentions: Mentions, space: FaceSpace) -> LinkValues:
    return LinkValues(mentions.shard, mentions.link, names.label(mentions, space))


def _limits(names: Identities, mentions: Mentions, space: FaceSpace) -> LinkValues:
    return LinkValues(mentions.shard, mentions.link, names.certainty_of(mentions, space))


def _limited(number: int, shard: Shard, found: Assignments, partitions: list[LinkValues]) -> Assignments:
    """A new photo of a couple is no surer than those that the model was learned from."""
    limits = values_of_shard(number, partitions, np.ones(len(shard.pairs.mention)))
    return found.limited(limits[shard.links.pair])


def _labels_of_shard(number: int, loaded: LoadedShard, partitions: list[LinkValues]) -> NameArray:
    return values_of_shard(number, partitions, np.empty((len(loaded.pairs), 2), object))


def _write_centres(model: StoredModel, cue: str, number: int, clustering: Clustering) -> None:
    model.write_centres(cue, number, clustering.centres)
