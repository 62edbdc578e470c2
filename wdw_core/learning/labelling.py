"""Runs the model over the shards on any pool, and writes the draft of a result."""

from dataclasses import asdict, replace
from functools import partial
from operator import attrgetter
from typing import Any

from wdw_core.corrections.decisions import Decisions
from wdw_core.corrections.roster import Roster
from wdw_core.ingest.checks import check_has_model
from wdw_core.ingest.texts import descriptions_of
from wdw_core.learning.additions import find_additions
from wdw_core.learning.annotations import Judged
from wdw_core.learning.draft_parts import keep_parts
from wdw_core.learning.naming import Naming, former_ids
from wdw_core.learning.pictures import prints_table, with_pictures
from wdw_core.learning.result_ids import corrections_id
from wdw_core.learning.shard_writer import ShardWriter, verb_names
from wdw_core.learning.shards import load_shard, plan_shards
from wdw_core.learning.stored_model import StoredModel
from wdw_core.learning.unnamed_faces import classifier_of, judge_faces
from wdw_core.model.em import Inference, Learning, restrict
from wdw_core.model.options import LearningOptions
from wdw_core.model.points import partitions
from wdw_core.pool import Pool
from wdw_core.pool.map_reduce import MapReduce, Spread, derived, numbered
from wdw_core.workspace.layout import Settings, Workspace
from wdw_core.workspace.links import link_tree
from wdw_core.workspace.results import ID_DIGITS, Result
from wdw_core.workspace.sorting import sort_stages
from wdw_core.workspace.switch import copy_of_current, new_draft
from wdw_core.workspace.tables import write_table


class Labelling:
    """Loads the shards and sets EM up. With no options, the last model is applied to the new documents."""

    def __init__(self, pool: Pool, workspace: Workspace, options: LearningOptions | None) -> None:
        self.pool, self.workspace, self._steps = pool, workspace, MapReduce(pool, workspace.scratch / "steps")
        self.earlier, self.decisions = copy_of_current(workspace), Decisions.read(workspace)
        self.corrections_id = corrections_id(workspace, self.decisions)[:ID_DIGITS]
        self.applied: Result | None = None
        """The result whose model is applied, if none is learned."""
        if not options:
            check_has_model(workspace)
        self.options = options or (self.earlier or workspace.result).summary.options
        # While the mark exists, the model still holds faces that have been taken out.
        if self.earlier and not options and not workspace.erasure_mark.exists():
            # The centres lie under the names that the model knew, so EM takes no later merge or alias.
            known = self.earlier.summary.learning["merges"]
            merges = [merge for merge in self.decisions.merges if merge.correction_id in known]
            roster = Roster(StoredModel(self.earlier.model_folder).roster.read())
            self.decisions, self.applied = replace(self.decisions, merges=merges, roster=roster), self.earlier
        shards = self._load()
        self.learning: Learning | None = None
        if not self.applied:
            shards, described = (
                restrict(self._steps, shards, self.options),
                self._steps.reduce(descriptions_of, workspace),
            )
            self.learning = Learning(self._steps, self.options.build(), shards, described)
        self.inference = self.learning or self._apply(shards)

    def write(self) -> tuple[Result, dict[str, Any]]:
        """Writes the draft. Returns it with the record of its learning, for the summary."""
        steps, inference, draft = self._steps, self.inference, new_draft(self.workspace)
        model, record = StoredModel(draft.model_folder), self._record()
        if self.learning:
            self.learning.discount_circular_evidence()
            self._write_model(self.learning, model)
        elif self.applied:
            link_tree(self.applied.model_folder, draft.model_folder)
        judged = self._judge(model, record)
        verbs = steps.reduce(verb_names, self._loaded, self.applied)
        shared = inference.method, self._decisions, inference.global_model, verbs, self._changed
        writer = steps.reduce(ShardWriter, self.workspace, draft, self.applied, *shared)
        prints = derived(prints_table, self._prints, self._copies)
        written = steps.map(ShardWriter.write, writer, numbered(len(judged)), self._keys, prints, judged)
        if self.applied:
            keep_parts(steps, self.applied, draft, self._changed, written)
        return draft, record

    def _judge(self, model: StoredModel, record: dict[str, Any]) -> Spread:
        """Names the linked faces, and then judges the rest. Returns each shard as `Judged`."""
        steps, inference, shards = self._steps, self.inference, self.inference.shards
        found = steps.map(inference.method.calibrated, shards, inference.posteriors)
        naming = Naming(steps, self._loaded, found, self._former_ids(), inference.space)
        if self.applied:
            labels, found = naming.by_stored_names(model)
        else:
            last = StoredModel(self.earlier.model_folder) if self.earlier else None
            labels = naming.by_new_names(model, inference.global_model, self._decisions, last)
        classifier = None
        # A model of format 1 has no record of recognition, and does not know which of its names are sure.
        if "recognition" in record and self.options.method == "default":
            classifier = steps.reduce(classifier_of, model, self._decisions, self._persons)
        recognizes, by_shard = bool(record.get("recognition")), (shards, found, labels)
        others, doubts = judge_faces(steps, model, by_shard, classifier, recognizes, bool(self.applied))
        return derived(Judged, self._loaded, shards, inference.posteriors, found, labels, others, doubts)

    def _load(self) -> Spread:
        steps, workspace = self._steps, self.workspace
        self._decisions = steps.share(self.decisions)
        self._changed: Any = None
        if self.applied:
            self._changed, self._keys = find_additions(steps, workspace, self.applied)
        else:
            sort_stages(self.pool, workspace)
            self._keys = plan_shards(workspace)
        loaded, self._prints, captions, persons = steps.map(
            load_shard, workspace, self._keys, self._decisions, self.applied
        )
        self._persons = sum(persons)
        self._loaded, self._copies = with_pictures(steps, loaded, self._prints, captions)
        return derived(attrgetter("shard"), self._loaded)

    def _former_ids(self) -> Spread:
        """After a change of face model, only their photos can tell which ids people had."""
        earlier, pairs = self.earlier, None
        if earlier and Settings(**earlier.summary.settings).vision_key != self.workspace.settings.vision_key:
            pairs = earlier.uncorrected.pairs
        return derived(former_ids, self._loaded, pairs, self._keys)

    def _apply(self, shards: Spread) -> Inference:
        """Runs one E-step with the stored model."""
        assert self.applied
        steps, model, method = self._steps, StoredModel(self.applied.model_folder), self.options.build()
        inference = Inference(steps, method, shards, steps.reduce(model.space), model.prior())
        for cue in method.cues:
            inference.use_centres(cue, partial(model.centres, cue.name))
        inference.use_global_model(steps.reduce(model.global_model))
        inference.e_step()
        return inference

    def _write_model(self, learning: Learning, model: StoredModel) -> None:
        self._steps.reduce(model.write_shared, learning.space, learning.prior, learning.global_model)
        write_table(self.decisions.roster.without_text(), model.roster.path)
        for cue in learning.method.cues:
            self._steps.map(
                model.write_centres, cue.name, partitions(len(learning.shards)), learning.final_centres(cue)
            )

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
