"""The pages of the face groups, and of the faces that are like a given one."""

from collections import defaultdict

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wdw.web import figures
from wdw.web.rendering import Paging, number_in, page
from wdw.web.state import catalog_of, state_of
from wdw.web.ticking import MOST_FACES, tickable
from wdw_core.store.queries import faces as queries
from wdw_core.store.queries.hits import annotations_by_photo

_GROUPS, _SAMPLES, _SIMILAR = 24, 4, 48


def groups(request: Request) -> Response:
    catalog, paging = catalog_of(request), Paging(request, _GROUPS)
    listed = paging.of(queries.largest_groups(catalog, paging.limit, paging.skip))
    rows = queries.group_samples(catalog, [group["face_group"] for group in listed.items], _SAMPLES)
    samples = defaultdict(list)
    for row, figure in figures.with_figures(catalog, rows, figures.face):
        samples[row["face_group"]].append(figure)
    return page(request, "groups", groups=listed, samples=samples)


def group(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    face_group, paging = request.query_params.get("face_group", ""), Paging(request, MOST_FACES)
    if not (size := queries.group_size(catalog, face_group))["faces"]:
        raise HTTPException(404, "There is no such group. It may have been named, or changed by a run.")
    rows = paging.of(queries.faces_of_group(catalog, face_group, paging.limit, paging.skip))
    faces = tickable(catalog, log, rows.items)
    return page(request, "group", face_group=face_group, size=size, rows=rows, faces=faces)


def similar(request: Request) -> Response:
    catalog, log = state_of(request).catalog_and_log()
    photo_id, person = request.path_params["photo_id"], number_in(request, "person")
    rows = annotations_by_photo(catalog, [photo_id])[photo_id]
    if not (rows := [row for row in rows if row["person"] == person]):
        raise HTTPException(404, "The result has no such face.")
    face = max(rows, key=lambda row: (bool(row["name"]), row["confidence"]))
    if (others := queries.similar_faces(catalog, face, _SIMILAR)) is None:
        raise HTTPException(404, "This face cannot be compared, because no descriptor is stored for it.")
    return page(request, "similar", face=face, faces=tickable(catalog, log, [face, *others]))
