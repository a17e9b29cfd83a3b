import pytest

from mixdist.fitting.algorithm import ALGORITHMS
from mixdist.measures.definition import MEASURES


@pytest.fixture(autouse=True)
def _forget_registrations(monkeypatch):
    """What one test registers must not be listed in another."""
    for registry in (MEASURES, ALGORITHMS):
        monkeypatch.setattr(registry, "_by_name", dict(registry._by_name))
