"""An evaluation as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from wdw_core.store.evaluation import Evaluation
from wdw_core.workspace.outputs import OutputKind

SUFFIXES = (".png", ".svg", ".pdf")
_PEOPLE = 10


def plot_evaluation(evaluation: Evaluation, path: Path) -> None:
    figure = Figure((14, 4.5), layout="constrained")
    measures, people, calibration = figure.subplots(1, 3)

    values = list(evaluation.figures.values())
    errors = [[max(v.value - v.low, 0) for v in values], [max(v.high - v.value, 0) for v in values]]
    measures.barh(
        [title.replace("_", " ") for title in evaluation.figures], [v.value for v in values], xerr=errors
    )
    measures.set(xlim=(0, 1), title=f"{evaluation.people:,} people, with 95% intervals")
    measures.invert_yaxis()

    scores = evaluation.by_person[:_PEOPLE]
    people.plot([score.precision for score in scores], range(len(scores)), "o", label="precision")
    people.plot([score.recall for score in scores], range(len(scores)), "x", label="recall")
    people.set_yticks(range(len(scores)), [score.name for score in scores], parse_math=False)
    people.set(xlim=(0, 1.03), title="The most often pictured")
    people.invert_yaxis()
    people.legend()

    calibration.plot([0, 1], [0, 1], color="lightgrey")
    calibration.plot(
        [said for said, _, _ in evaluation.reliability], [was for _, was, _ in evaluation.reliability], "o-"
    )
    calibration.set(xlabel="confidence", ylabel="share of names that are right", title="Calibration")
    program = "Software" if path.suffix.lower() == ".png" else "Creator"
    figure.savefig(path, dpi=110, metadata={program: OutputKind.PLOT.mark})
