"""The paper's experiments on our data: prints their table, and draws its figures 4 and 6.

python benchmarks/experiments.py SHARED FOLDER FIGURES
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scoring import Bench, learn_here, print_table

from wdw_core.model.options import LearningOptions
from wdw_core.store.evaluation import Evaluation, evaluate

BOTH = ("face", "pose")
MODELS = {
    "random": ("random", BOTH, "sface"),
    "GMM, face": ("gmm", BOTH, "sface"),
    "paper, face": ("paper", ("face",), "sface"),
    "paper, pose": ("paper", ("pose",), "sface"),
    "paper, both": ("paper", BOTH, "sface"),
    "paper, both, SIFT": ("paper", BOTH, "sift"),
    "default, face": ("default", ("face",), "sface"),
    "default, pose": ("default", ("pose",), "sface"),
    "default, both": ("default", BOTH, "sface"),
}
COLOURS = ["#bbb", "#888", "#9ecae1", "#6baed6", "#2171b5", "#08306b", "#fdae6b", "#fd8d3c", "#b93d0b"]
SETUPS = {
    "given pairs": ("actions", "all"),
    "parsed": ("actions-text", "all"),
    "multiple": ("actions-text", "multiple"),
}
Results = dict[tuple[str, str], Evaluation]


def judged(root: Path, truth: Path, subset: str = "all") -> Evaluation:
    tables = (pq.read_table(root / f"{name}.parquet") for name in ("annotations", "pairs"))
    return evaluate(truth, *tables, only_multiple=subset == "multiple")


def learning(bench: Bench) -> Results:
    results = {}
    for model, (method, cues, faces) in MODELS.items():
        for setup, (stem, subset) in SETUPS.items():
            root = bench.workspace(bench.news / f"{stem}.jsonl", faces)
            learn_here(root, LearningOptions(method, cues, subset=subset))
            results[model, setup] = judged(root, bench.news / "actions.truth.jsonl", subset)
    return results


def recognition(bench: Bench) -> Results:
    """Later photos, with their captions and without, by a model that has not seen them."""
    results, truth, output = {}, bench.news / "recognize.truth.jsonl", bench.folder / "recognized.parquet"
    later = {row["file_name"] for row in bench.scorer.read_rows(truth)}
    rows = [row for row in bench.scorer.read_rows(bench.news / "actions.jsonl") if row["file_name"] in later]
    captioned = bench.folder / "later.jsonl"
    captioned.write_text(
        "".join(json.dumps(row | {"file_name": str(bench.news / row["file_name"])}) + "\n" for row in rows)
    )
    for model in ("random", "paper, face", "paper, both", "default, both"):
        method, cues, faces = MODELS[model]
        learned = bench.workspace(bench.news / "recognize-learn.jsonl", faces)
        shutil.rmtree(root := bench.folder / "later", ignore_errors=True)
        learn_here(shutil.copytree(learned, root, symlinks=True), LearningOptions(method, cues))
        if model.endswith("both"):
            bench.wdw("recognize", bench.news / "recognize.jsonl", "--workspace", root, "--output", output)
            results[model, "without captions"] = evaluate(truth, pq.read_table(output), None)
        bench.wdw("run", captioned, "--workspace", root, "--no-learn")
        results[model, "with captions"] = judged(root, truth)
    return results


def bars(axes: Axes, results: Results, groups: list[tuple[str, str]], title: str) -> None:
    labelled = set()
    for place, (setup, measure) in enumerate(groups):
        models = [
            model
            for model in MODELS
            if (model, setup) in results and measure in results[model, setup].figures
        ]
        for rank, model in enumerate(models):
            figure, colour = results[model, setup].figures[measure], COLOURS[[*MODELS].index(model)]
            error = [[figure.value - figure.low], [figure.high - figure.value]]
            label = None if model in labelled else model
            axes.bar(
                place + (rank - (len(models) - 1) / 2) * 0.095,
                figure.value,
                0.09,
                yerr=error,
                color=colour,
                label=label,
            )
            labelled.add(model)
    axes.set_xticks(
        np.arange(len(groups)), [f"{setup}\n{measure.replace('_', ' ')}" for setup, measure in groups]
    )
    axes.set(ylim=(0, 1), title=title)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(ncols=5, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.14), fontsize=9)


def figure_4(results: Results, path: Path) -> None:
    figure = Figure((14, 4.8), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[2.4, 1])
    groups = [(setup, measure) for setup in SETUPS for measure in ("name_accuracy", "verb_accuracy")]
    bars(left, results, groups, "Who is doing what, in 998 news photos")
    models = ("paper, face", "default, both")
    for model in models:
        people = results[model, "parsed"].by_person[:10]
        points = [person.recall for person in people], [person.precision for person in people]
        right.scatter(*points, color=COLOURS[[*MODELS].index(model)], label=model, zorder=2)
    for before, after in zip(*(results[model, "parsed"].by_person[:10] for model in models), strict=True):
        right.plot([before.recall, after.recall], [before.precision, after.precision], color="#ddd", zorder=1)
    right.set(xlabel="recall", ylabel="precision", title="The ten most often pictured")
    right.legend(frameon=False)
    figure.savefig(path, dpi=100)


def figure_6(results: Results, path: Path) -> None:
    figure = Figure((10, 4.2), layout="constrained")
    without = ("name_precision", "name_recall", "verb_precision", "verb_recall")
    groups = [("with captions", "name_accuracy"), *(("without captions", measure) for measure in without)]
    bars(figure.subplots(), results, groups, "403 later photos, by a model that has not seen them")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    shared, folder, figures = (Path(argument).resolve() for argument in sys.argv[1:])
    bench = Bench(shared, folder)
    figures.mkdir(exist_ok=True)
    figure_4(learned := learning(bench), figures / "learning.png")
    columns = [(setup, "name_accuracy") for setup in SETUPS] + [("parsed", "verb_accuracy")]
    print_table(
        ["model", *(f"{measure.split('_')[0]}s, {setup}" for setup, measure in columns)],
        [
            [model, *(str(learned[model, setup].figures[measure]) for setup, measure in columns)]
            for model in MODELS
        ],
    )
    figure_6(recognition(bench), figures / "recognition.png")
