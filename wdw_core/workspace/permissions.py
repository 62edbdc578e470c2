"""Closes a workspace of format 1, which has the permissions of the umask, to other users."""

import os
import pwd
import shlex
import stat
import sys
from contextlib import suppress
from pathlib import Path


def close_to_others(root: Path) -> None:
    """Changes the top folder only, and says so. A group with which it was shared keeps its access."""
    mode = stat.S_IMODE(root.stat().st_mode)
    if not mode & stat.S_IRWXO:
        return
    is_shared, folder = _is_shared_with_group(root), shlex.quote(str(root))
    try:
        root.chmod(mode & ~stat.S_IRWXO if is_shared else mode & ~(stat.S_IRWXO | stat.S_IRWXG))
    except OSError as error:
        outcome = f"is still open to all users ({error.strerror}). Its owner can run: chmod o= {folder}"
    else:
        outcome = f"is now closed to other users. To let its group read it: chmod g+rx {folder}"
        if is_shared:
            outcome = "is now closed to users outside its group."
    print(f"{root} holds face descriptors, and {outcome}", file=sys.stderr)


def _is_shared_with_group(root: Path) -> bool:
    """Looks for a sign that somebody set the folder up for a team.

    That the group may read is no such sign: the usual umask allows it, and on macOS all users are in "staff".
    """
    status = root.stat()
    if status.st_mode & (stat.S_IWGRP | stat.S_ISGID):
        return True
    if sys.platform == "linux":
        # The group's bits also cap what an access control list grants.
        with suppress(OSError):
            return bool(os.getxattr(root, "system.posix_acl_access"))
    try:
        return status.st_gid != pwd.getpwuid(status.st_uid).pw_gid
    except KeyError:  # A container may not know the owner.
        return status.st_gid != os.getegid()
