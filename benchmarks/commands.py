"""Times the commands and pages once each, on a copy of a learned workspace.

python benchmarks/commands.py WORKSPACE PHOTO [--relearning]

`wdw recognize` gets the PHOTO. With --relearning, `forget` and `remove` are timed too.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from night import linked_copy, seconds

from queries import measure
from wdw_core.workspace.sql import reader

_PEOPLE = """
SELECT name, min(file_name) AS file_name, arg_min(person, file_name) AS person, min(photo_id) AS photo_id
FROM annotations WHERE name NOTNULL GROUP BY name HAVING count(DISTINCT name_id) = 1
ORDER BY count(*) DESC, name LIMIT 40
"""


def main(root: Path, photo: str, relearning: bool) -> None:
    with TemporaryDirectory(dir=root.parent) as folder:
        workspace, out = linked_copy(root, Path(folder, "workspace")), Path(folder)
        with reader(annotations=workspace.result.annotations) as database:
            people = database.sql(_PEOPLE).fetchall()
        (commonest, *_), (other, *_), (name, file_name, person, photo_id) = people[0], people[-2], people[-1]
        (out / "roster.csv").write_text(
            "name,id\n" + "".join(f"{one[0]},{n}\n" for n, one in enumerate(people))
        )
        pages = [
            "/",
            f"/?text={quote(commonest)}",
            f"/photo/{photo_id}",
            "/people",
            f"/person?name={quote(commonest)}",
        ]
        pages += ["/verbs", "/verb?verb=wave", "/groups", "/review", "/changes", "/audit", "/skipped"]
        reading = [
            ["status"],
            ["search", f"{name} waving"],
            ["search", commonest],
            ["count", "--by", "name"],
            ["diff"],
        ]
        measure(workspace.root, 2, reading, pages)
        for command in [
            *(["export", "--format", kind, "--output", out / f"all.{kind}"] for kind in ("csv", "jsonl")),
            ["export", name, "--format", "coco", "--output", out / "one.json"],
            ["recognize", photo],
            ["audit"],
            ["snapshot", "kept"],
            ["correct", file_name, "--person", person, "--nobody"],
            ["merge", name, other],
            ["split", other, name],
            ["roster", out / "roster.csv"],
            ["diff", "kept"],
            *[["forget", name, "--yes"], ["remove", people[1][3], "--yes"]] * relearning,
        ]:
            title = " ".join(word.name if isinstance(word, Path) else str(word) for word in command)
            print(f"wdw {title[:58]:<58}{1000 * seconds(workspace, *command):>8.0f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], "--relearning" in sys.argv)
