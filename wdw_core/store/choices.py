"""Which face model and precision a workspace uses."""

from wdw_core.errors import WdwError
from wdw_core.vision.options import model_files


def choose_faces(asked: str | None, kept: str | None) -> tuple[str, str]:
    """The option, with its files fetched, and why it was chosen."""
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
    """For a worker to answer: the caller's CPU may differ, and it need not import OpenVINO."""
    from wdw_core.vision import look

    return look.best_precision()


def _fetch(faces: str) -> None:
    for file in model_files(faces):
        file.fetch()
