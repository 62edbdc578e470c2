"""From stored persons and pairs to the draft of a result, on any pool."""

from dataclasses import asdict, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from wdw_core.captions.names import Mentions, Names, resolve_names
from wdw_core.model.arrays import owners_of
from wdw_core.model.assignments import Assignments
from wdw_core.model.candidates import Scores, regroup
from wdw_core.model.centres import Fit
from wdw_core.model.em import Inference, Learning
from wdw_core.model.face_space import FaceSpace
from wdw_core.model.options import LearningOptions
from wdw_core.model.restrictions import restrict
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool
from wdw_core.store import drafts, results
from wdw_core.store.columns import numbers
from wdw_core.store.copies import find_copies
from wdw_core.store.models import Partition, StoredModel
from wdw_core.store.shard_writer import ShardWriter
from wdw_core.store.shards import Loaded, load_shard, plan_shards
from wdw_core.store.verdicts import Rulings
from wdw_core.store.workspace import Workspace


class Labelling:
    """With options, `learning` is to be iterated until finished. With none, the last model is applied."""

    def __init__(self, pool: Pool, workspace: Workspace, options: LearningOptions | None) -> None:
        self.pool, self.workspace = pool, workspace
        self.earlier = drafts.keep_current(workspace)
        self.rulings, self.applied = Rulings.read(workspace), None
        if not options:
            summary = results.read_summary(results.reusable(workspace, self.earlier))
            if workspace.erasure_mark.exists():
                options = summary.options  # The model still holds faces that have been taken out.
            else:
                # Its centres lie under the names that it knew.
                known = [
                    merge
                    for merge in self.rulings.merges
                    if merge.correction_id in summary.learning["merges"]
                ]
                self.rulings, self.applied = replace(self.rulings, merges=known), self.earlier
        pool.gather([pool.submit(find_copies, workspace)])
        self.spans = plan_shards(workspace)
        annotated = self.applied and drafts.uncorrected(self.applied, "annotations")
        # Shards are loaded by tasks, so that a dead worker's can be loaded again.
        self.loaded = [
            pool.submit(load_shard, workspace, span, self.rulings, annotated) for span in self.spans
        ]
        shards = [pool.submit(attrgetter("shard"), loaded) for loaded in self.loaded]
        self.options = options
        self.learning = Learning(pool, options.build(), restrict(pool, shards, options)) if options else None
        self.inference = self.learning or self._apply(
            StoredModel(results.reusable(workspace, self.earlier)), shards
        )

    def write(self) -> tuple[Path, dict[str, Any]]:
        """The draft, and the record of its learning."""
        submit, inference, draft = self.pool.submit, self.inference, drafts.new_draft(self.workspace)
        if self.learning:
            self._write_model(StoredModel(draft))
        inference.release_centres()
        found = [
            submit(inference.method.conclude, *pair)
            for pair in zip(inference.shards, inference.beliefs, strict=True)
        ]
        mentions = [
            submit(_mentions, n, loaded, found[n], inference.space) for n, loaded in enumerate(self.loaded)
        ]
        # The mentions now hold the only descriptors that are still needed.
        self.loaded = [submit(_without_descriptors, loaded) for loaded in self.loaded]
        inference.shards = [submit(Shard.without_descriptors, shard) for shard in inference.shards]
        by_shard = zip(self.loaded, inference.shards, inference.beliefs, strict=True)
        mentions = regroup(self.pool, mentions)
        names = [self._names(part, (number, len(mentions))) for number, part in enumerate(mentions)]
        labels = [submit(_labels, *pair, inference.space) for pair in zip(names, mentions, strict=True)]
        written = []
        for number, (span, (loaded, shard, belief)) in enumerate(zip(self.spans, by_shard, strict=True)):
            writer = ShardWriter(self.workspace, draft, self.applied, number, span, inference.method)
            written.append(submit(writer.write, self.rulings, loaded, shard, belief, found[number], labels))
        if self.applied:
            drafts.link_tree(StoredModel(self.applied).folder, StoredModel(draft).folder)
            record = results.read_summary(self.applied).learning | {"applied": True}
        else:
            written += [submit(StoredModel(draft).write_names, *numbered) for numbered in enumerate(names)]
            record = self._record()
        self.pool.gather(written)
        return draft, record

    def _apply(self, model: StoredModel, shards: list[Handle]) -> Inference:
        submit, count = self.pool.submit, len(shards)
        method = results.read_summary(model.result).options.build()
        inference = Inference(self.pool, method, shards, submit(model.space), model.prior())
        for cue in method.cues:
            inference.use_centres(
                cue.name, [submit(model.centres, cue.name, (n, count)) for n in range(count)]
            )
        inference.use_digest(submit(model.digest))
        inference.expect()
        return inference

    def _names(self, mentions: Handle, partition: Partition) -> Handle:
        earlier = self.earlier and self.pool.submit(
            StoredModel(self.earlier).names, partition, bool(self.applied)
        )
        return (
            earlier
            if self.applied
            else self.pool.submit(resolve_names, mentions, self.inference.space, earlier)
        )

    def _write_model(self, model: StoredModel) -> None:
        submit, inference = self.pool.submit, self.inference
        written = [submit(model.write_shared, inference.space, inference.prior, inference.digest)]
        for cue, fits in inference.fits.items():
            written += [submit(_write_centres, model, cue, *numbered) for numbered in enumerate(fits)]
        self.pool.gather(written)

    def _record(self) -> dict[str, Any]:
        assert self.options and self.learning
        iterations = [asdict(iteration) for iteration in self.learning.history]
        return asdict(self.options) | {
            "converged": self.learning.has_converged,
            "iterations": iterations,
            "merges": [merge.correction_id for merge in self.rulings.merges],
        }


def _mentions(number: int, loaded: Loaded, found: Assignments, space: FaceSpace) -> Mentions:
    shard, count = loaded.shard, len(loaded.pairs)
    best = found.best[shard.persons.has_face[shard.links.person[found.best]]]
    faces, confidence = np.zeros((count, len(space.mean)), np.float16), np.zeros(count)
    faces[shard.links.pair[best]] = space.place(shard.persons.face[shard.links.person[best]])
    confidence[shard.links.pair[best]] = found.marginals[best]
    groups = shard.documents.copy_group[owners_of(shard.documents.pair_count)]
    key, spelling = numbers(loaded.pairs["key"]), numbers(loaded.pairs["mention"])
    return Mentions(
        key, faces, groups, groups, np.full(count, number), np.arange(count), spelling, confidence
    )


def _without_descriptors(loaded: Loaded) -> Loaded:
    return replace(loaded, shard=loaded.shard.without_descriptors())


def _labels(names: Names, mentions: Mentions, space: FaceSpace) -> Scores:
    return Scores(mentions.shard, mentions.link, names.label(mentions, space))


def _write_centres(model: StoredModel, cue: str, number: int, fit: Fit) -> None:
    model.write_centres(cue, number, fit.centres)
