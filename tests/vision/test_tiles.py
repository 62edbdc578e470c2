import numpy as np
import pytest

from wdw_core.vision.tiles import tile_ranges


@pytest.mark.parametrize("tile", [None, 192])
@pytest.mark.parametrize("side", [1, 191, 192, 193, 352, 353, 1280])
def test_every_place_is_judged_by_some_tile(side, tile):
    places = np.linspace(0, side, 500)
    assert np.any([span.holds(places) for span in tile_ranges(side, tile)], axis=0).all()
    for around in (places[:1], places[-1:], places[[200, 260]], places[[3, 480]]):
        assert np.any([span.holds(around) for span in tile_ranges(side, tile, around)], axis=0).all()


def test_only_the_surroundings_of_hints_are_shown():
    (span,) = tile_ranges(1280, None, np.array([600.0, 640.0]))
    assert span.length == 128
    assert len(tile_ranges(352, 192)) == 2
    assert len(tile_ranges(1280, 192, np.array([600.0, 640.0]))) == 1
