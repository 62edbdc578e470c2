import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wdw_core.corrections.forgetting.faces import Centre, Rivals, StoredFace
from wdw_core.model.arrays import unit


@given(st.lists(st.sets(st.integers(0, 7)), max_size=5), st.integers(0, 99))
def test_the_best_rival_is_found_with_the_face_left_out_of_its_own_centres(groups, seed):
    vectors = unit(np.random.default_rng(seed).normal(0.5, 1, (7, 4)).astype(np.float32))
    faces = [StoredFace("photo", (0, 0, 1, 1), vector) for vector in (*vectors, None)]
    centres = [Centre([faces[number] for number in group], alike=0.2) for group in groups]
    for face in faces:
        one_by_one = max([0, *(centre.cosine(face) or 0 for centre in centres)])
        assert Rivals(centres).best_cosine(face) == pytest.approx(one_by_one, abs=1e-5)
