import srsly

from wdw_core import weights
from wdw_core.captions.english.vocabulary import _model


def test_each_word_has_the_vector_that_the_models_own_table_gives():
    table = srsly.read_msgpack(weights.SPACY_ENGLISH.fetch() / "vocab" / "key2row")
    keys = [*list(table)[::1000], min(table), max(table), 0, min(table) + 1, 2**64 - 1]
    assert _model().vocab.vectors.find(keys=keys).tolist() == [table.get(key, -1) for key in keys]
