"""Hard links, by which tables share files, and symbolic links, which switch between folders atomically."""

import os
import shutil
import uuid
from pathlib import Path


def new_name() -> str:
    return uuid.uuid4().hex[:12]


def link_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    os.link(source, target)


def link_tree(source: Path, target: Path) -> None:
    """Links a file, or all the files in a folder."""
    if source.is_dir():
        shutil.copytree(source, target, copy_function=os.link)
    else:
        link_file(source, target)


def point(link: Path, target: Path, attic: Path) -> None:
    """Some ways of copying a workspace turn its links into folders. Such a folder moves into `attic`."""
    draft = _draft_of(link)
    draft.unlink(missing_ok=True)
    draft.symlink_to(target, target_is_directory=True)
    if link.is_dir() and not link.is_symlink():
        link.rename(attic / new_name())
    draft.replace(link)


def finish_pointing(link: Path) -> None:
    """Puts the link in place if `point` was killed just after it had moved a folder away."""
    if not os.path.lexists(link) and _draft_of(link).exists():
        _draft_of(link).replace(link)


def _draft_of(link: Path) -> Path:
    return link.with_name(f".{link.name}.draft")
