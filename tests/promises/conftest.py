import warnings

import dask
import pytest

import mixdist as md
from tests.promises.tables import farthest, rarity


@pytest.fixture(autouse=True)
def _setting(_forget_registrations):
    """The plugins, and Dask on one thread. New rows may hold levels that were not fitted."""
    md.register_measure("plugin")(rarity)
    md.register_algorithm("plugin")(farthest)
    with dask.config.set({"scheduler": "synchronous", "dataframe.convert-string": False}):
        warnings.filterwarnings("ignore", "Levels not seen", md.MixdistWarning)
        yield
