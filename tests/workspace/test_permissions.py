"""Who can enter a workspace of format 1 after its migration."""

import errno
import os
import pwd
import shutil
import stat
import struct
from pathlib import Path

import pytest

from wdw_core.workspace.opening import open_workspace


@pytest.fixture
def root(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), tmp_path)
    os.chown(tmp_path / "workspace", -1, pwd.getpwuid(os.getuid()).pw_gid)
    return tmp_path / "workspace"


def migrated_mode(root):
    return stat.S_IMODE(open_workspace(root).root.stat().st_mode)


@pytest.mark.parametrize(
    ("before", "after"), [(0o755, 0o700), (0o775, 0o770), (0o2755, 0o2750), (0o750, 0o750), (0o700, 0o700)]
)
def test_it_is_closed_to_all_but_a_team_and_one_line_says_so(root, capsys, before, after):
    root.chmod(before)
    assert migrated_mode(root) == after
    assert [str(root) in line for line in capsys.readouterr().err.splitlines()] == [True] * (before != after)
    root.chmod(0o755)
    assert migrated_mode(root) == 0o755


def test_a_group_that_was_given_the_folder_can_still_read(root):
    own = root.stat().st_gid
    if not (groups := {own + 1} if os.getuid() == 0 else set(os.getgroups()) - {own}):
        pytest.skip("this user has one group only")
    os.chown(root, -1, min(groups))
    root.chmod(0o755)
    assert migrated_mode(root) == 0o750


def test_a_user_in_its_access_control_list_can_still_read(root):
    # What `setfacl -m u:4321:rx` stores: the owner, that user, the group, the mask and the rest.
    entries = [(1, 7, -1), (2, 5, 4321), (4, 5, -1), (16, 5, -1), (32, 5, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(root, "system.posix_acl_access", acl)
    except (AttributeError, OSError):
        pytest.skip("there are no POSIX access control lists here")
    assert migrated_mode(root) == 0o750


def test_a_team_member_who_cannot_close_it_is_told_and_goes_on(root, monkeypatch, capsys):
    def refuse(*_):
        raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))

    root.chmod(0o775)
    monkeypatch.setattr(Path, "chmod", refuse)
    assert migrated_mode(root) == 0o775
    assert f"chmod o= {root}" in capsys.readouterr().err
