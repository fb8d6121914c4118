import pytest

from milp.lp import relaxation
from milp.methods import branch


@pytest.fixture
def small_tables(monkeypatch):
    """Method branch then takes even small graphs through the LP and the splits."""
    monkeypatch.setattr(branch, "QUICK_SIZE", 3)


@pytest.fixture
def weak_duals(monkeypatch, small_tables):
    """An LP that gives up at once leaves even the smallest sets to the splits."""
    monkeypatch.setattr(relaxation.Relaxation, "_stalled", lambda self, _: self.work > 0)
