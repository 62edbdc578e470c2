import pytest

from support.results import NEWS, published
from wdw_core.store.queries import Catalog


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    return published(tmp_path_factory.mktemp("news"), NEWS)


@pytest.fixture(scope="session")
def catalog(news):
    return Catalog(news)
