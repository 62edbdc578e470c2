import pytest

from wdw_core.captions.parse import parse_captions


@pytest.fixture(scope="session")
def read():
    return lambda caption: next(parse_captions([caption]))


@pytest.fixture(scope="session")
def by_name(read):
    """One field of each of a caption's pairs."""
    return lambda caption, field: {pair.name: getattr(pair, field) for pair in read(caption).pairs}
