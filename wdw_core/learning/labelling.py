"""Runs the model over the shards on any pool, and writes the draft of a result."""

from dataclasses import asdict, replace
from functools import partial
from operator import attrgetter
from typing import Any

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.roster import Roster
from wdw_core.ingest.checks import check_has_model
from wdw_core.ingest.copies import find_copies
from wdw_core.ingest.texts import descriptions_of
from wdw_core.learning.actions import action_columns, verb_names
from wdw_core.learning.doubts import find_doubts
from wdw_core.learning.naming import Naming, former_ids
from wdw_core.learning.result_ids import corrections_id
from wdw_core.learning.shard_writer import ShardWriter
from wdw_core.learning.shards import LoadedShard, load_shard, plan_shards
from wdw_core.learning.stock_photos import find_stock_uses
from wdw_core.learning.stored_model import StoredModel
from wdw_core.learning.unnamed_faces import classifier_of, recognize_and_group
from wdw_core.model.centres import Clustering
from wdw_core.model.em import Inference, Learning, restrict
from wdw_core.model.global_model import GlobalModel
from wdw_core.model.options import LearningOptions
from wdw_core.model.shard import Shard
from wdw_core.pool import Handle, Pool
from wdw_core.workspace.layout import Settings, Workspace
from wdw_core.workspace.results import ID_DIGITS, Result
from wdw_core.workspace.switch import copy_of_current, link_tree, new_draft
from wdw_core.workspace.tables import write_table


class Labelling:
    """Loads the shards and sets EM up. With no options, the last model is applied to the new documents."""

    def __init__(self, pool: Pool, workspace: Workspace, options: LearningOptions | None) -> None:
        self.pool, self.workspace = pool, workspace
        self.earlier, self.decisions = copy_of_current(workspace), Decisions.read(workspace)
        self.corrections_id = corrections_id(workspace, self.decisions)[:ID_DIGITS]
        self.applied: Result | None = None
        """The result whose model is applied, if none is learned."""
        if not options:
            check_has_model(workspace)
        self.options = options or (self.earlier or workspace.result).summary.options
        if self.earlier and not options:
            if workspace.erasure_mark.exists():  # The model still holds faces that have been taken out.
                options = self.options
            else:
                # The centres lie under the names that the model knew, so EM takes no later merge or alias.
                known = self.earlier.summary.learning["merges"]
                merges = [merge for merge in self.decisions.merges if merge.correction_id in known]
                roster = Roster(StoredModel(self.earlier.model_folder).roster.read())
                self.decisions = replace(self.decisions, merges=merges, roster=roster)
                self.applied = self.earlier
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
        self.learning: Learning | None = None
        if options:
            described = pool.submit(descriptions_of, workspace)
            self.learning = Learning(pool, options.build(), restrict(pool, shards, options), described)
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
        naming = Naming(self.pool, self.loaded, found, self._former_ids(), inference.space)
        classes = [submit(_verb_classes, loaded) for loaded in self.loaded]
        classes += [submit(self.applied.uncorrected.pairs.distinct, "verb_class")] if self.applied else []
        verbs = submit(verb_names, classes)
        self.loaded = [submit(_with_actions, loaded, inference.global_model, verbs) for loaded in self.loaded]
        inference.shards = [submit(Shard.without_poses, shard) for shard in inference.shards]
        if self.applied:
            names = naming.stored_names(model)
            found = naming.limited(names, inference.shards, found)
        else:
            last = StoredModel(self.earlier.model_folder) if self.earlier else None
            names = naming.new_names(inference.global_model, self.decisions, last)
            self.pool.gather([submit(model.write_names, *each) for each in enumerate(names)])
        labels = naming.labels(names, self.loaded, found)
        record, by_shard = self._record(), list(zip(inference.shards, found, labels, strict=True))
        # A model of format 1 has no record of recognition, and does not know which of its names are sure.
        knows_faces = "recognition" in record and self.options.method == "default"
        classifier = submit(classifier_of, model, self.decisions) if knows_faces else None
        shared_names = submit(model.shared_names)
        doubts = [submit(find_doubts, classifier, shared_names, *parts) for parts in by_shard]
        recognizer = classifier if record.get("recognition") else None
        others = recognize_and_group(self.pool, model, by_shard, recognizer, bool(self.applied))
        written = []
        for number, key_range in enumerate(self.key_ranges):
            writer = ShardWriter(self.workspace, draft, self.applied, key_range, inference.method)
            parts = (
                each[number]
                for each in (self.loaded, inference.shards, posteriors, found, labels, others, doubts)
            )
            written.append(submit(writer.write, self.decisions, *parts))
        self.pool.gather(written)
        return draft, record

    def _former_ids(self) -> list[Handle]:
        """After a change of face model, only their photos can tell which ids people had."""
        earlier, pairs = self.earlier, None
        if earlier and Settings(**earlier.summary.settings).vision_key != self.workspace.settings.vision_key:
            pairs = earlier.uncorrected.pairs
        by_shard = zip(self.loaded, self.key_ranges, strict=True)
        return [self.pool.submit(former_ids, loaded, pairs, key_range) for loaded, key_range in by_shard]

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

    def _write_model(self, model: StoredModel) -> None:
        submit, inference = self.pool.submit, self.inference
        written = [submit(model.write_shared, inference.space, inference.prior, inference.global_model)]
        write_table(self.decisions.roster.without_text(), model.roster.path)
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
            "corrections_id": self.corrections_id,
        }


def _verb_classes(loaded: LoadedShard) -> list[str]:
    return loaded.pairs["verb_class"].unique().drop_null().to_pylist()


def _with_actions(loaded: LoadedShard, model: GlobalModel, verbs: dict[int, str]) -> LoadedShard:
    """Also drops the poses and vectors, which are most of a shard and are no longer needed."""
    actions = action_columns(loaded.shard, model, verbs, held_out=True)
    return replace(loaded, shard=loaded.shard.without_poses(), actions=actions)


def _write_centres(model: StoredModel, cue: str, number: int, clustering: Clustering) -> None:
    model.write_centres(cue, number, clustering.centres)
