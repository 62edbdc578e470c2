"""What a run settles before any work starts: that it can be done, and with which face model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from wdw_core.captions import pairs
from wdw_core.errors import WdwError
from wdw_core.ingest.source_encodings import with_encoding
from wdw_core.sources.crawls import check_usable, locate
from wdw_core.sources.files.listings import Listings
from wdw_core.vision import options as vision
from wdw_core.weights import ACTION_MODELS
from wdw_core.workspace.layout import Settings, Workspace
from wdw_core.workspace.opening import open_workspace, writing


@dataclass(frozen=True)
class CheckedRun:
    sources: list[str]
    workspace: Workspace
    faces: str
    why: str
    """Why this face model was chosen."""
    actions: bool = False

    def with_settings(self, precision: Callable[[], str], skip_no_mining: bool | None) -> Workspace:
        """The workspace, with the models that this run's results are keyed by."""
        kept = self.workspace.settings
        settings = replace(
            kept,
            faces=self.faces,
            precision=kept.precision or precision(),
            vision_version=vision.VERSION,
            parser_version=pairs.VERSION,
            skips_no_mining=kept.skips_no_mining if skip_no_mining is None else skip_no_mining,
            actions=self.actions,
        )
        return replace(self.workspace, settings=settings)


_checked: ContextVar[CheckedRun | None] = ContextVar("checked run", default=None)


@contextmanager
def checked_run(
    sources: Sequence[str],
    root: Path | str,
    faces: str | None,
    learn: bool,
    columns: Mapping[str, str] | None,
    hold: Callable[[str], AbstractContextManager[Workspace]] = lambda root: writing(root, create=True),
    actions: bool | None = None,
) -> Iterator[CheckedRun]:
    """Refuses a run that cannot work, and otherwise holds the workspace for it.

    A caller enters this before it starts a server. The flow inside then gets the same outcome at no cost.
    """
    if run := _checked.get():
        yield run
        return
    located = usable_sources(sources, columns, Workspace(Path(root), Settings()))
    if not learn:
        stored = open_workspace(root)
        asked = stored.settings if actions is None else replace(stored.settings, actions=actions)
        check_has_model(replace(stored, settings=asked))
    with hold(str(root)) as workspace, ExitStack() as stack:
        actions = workspace.settings.actions if actions is None else actions
        if actions:
            from wdw_core.ingest.texts import actions_of  # Its imports would hold up every run's server.

            actions_of(workspace)  # A mistake in the user's list stops the run before any work.
            for file in ACTION_MODELS:
                file.fetch()
        run = CheckedRun(located, workspace, *choose_faces(faces, workspace.settings.faces), actions)
        stack.callback(_checked.reset, _checked.set(run))
        yield run


def usable_sources(
    sources: Sequence[str], columns: Mapping[str, str] | None = None, workspace: Workspace | None = None
) -> list[str]:
    """Locates the sources, and refuses one that holds no usable photo. The workspace need not exist."""
    located = list(dict.fromkeys(map(locate, sources)))
    for source in located:
        listings = Listings(workspace.listings_of(source), read_only=True) if workspace else None
        check_usable(source, with_encoding(workspace, source, columns) if workspace else columns, listings)
    return located


def check_has_model(workspace: Workspace) -> None:
    """Refuses a workspace whose last model cannot judge the faces that it describes now."""
    if not workspace.has_result:
        raise WdwError(f"{workspace.root} has no model yet. Run once without --no-learn.")
    then, now = Settings(**workspace.result.summary.settings).vision_key, workspace.settings.vision_key
    if then != now:
        raise WdwError(
            f"The model was learned on other face descriptors ({then}, not {now}). "
            "Run once without --no-learn."
        )
    if workspace.result.summary.settings.get("actions", False) != workspace.settings.actions:
        learned = "without" if workspace.settings.actions else "with"
        raise WdwError(f"The model was learned {learned} --actions. Run once without --no-learn.")


def choose_faces(asked: str | None, kept: str | None) -> tuple[str, str]:
    """Returns the face model, with its files fetched, and why it was chosen."""
    if faces := asked or kept:
        _fetch(faces)
        return faces, "as asked" if asked else "as this workspace had"
    try:
        _fetch("sface")
    except WdwError as error:
        _fetch("dlib")
        return "dlib", f"because sface, the better one, is not at hand: {error}"
    return "sface", "the better one; its files are at hand"


def best_precision() -> str:
    """Runs on a worker, as the caller's CPU may differ and the caller need not import OpenVINO."""
    from wdw_core.vision import precision

    return precision.best_precision()


def _fetch(faces: str) -> None:
    for file in vision.model_files(faces):
        file.fetch()
