import pytest

from milp.branching import choice
from milp.lp import relaxation
from milp.methods import branch
from milp.sdp.relaxation import SemidefiniteRelaxation


@pytest.fixture(autouse=True, scope="session")
def own_signing_key(tmp_path_factory):
    """Checkpoints are signed with a key, which tests must not leave in the user's home."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture
def small_tables(monkeypatch):
    """Method branch then takes even small graphs through the LP and the splits."""
    monkeypatch.setattr(branch, "QUICK_SIZE", 3)


@pytest.fixture
def weak_duals(monkeypatch, small_tables):
    """An LP that gives up at once leaves even the smallest sets to the splits."""
    monkeypatch.setattr(relaxation.Relaxation, "_stalled", lambda self, _: self.work > 0)


@pytest.fixture
def semidefinite(monkeypatch, small_tables):
    """Method branch then bounds every set of four or more vertices semidefinitely."""
    monkeypatch.setattr(choice, "Relaxation", SemidefiniteRelaxation)


@pytest.fixture
def weak_semidefinite(monkeypatch, semidefinite):
    """Five short rounds give every kind of multiplier, and leave much to the splits."""
    monkeypatch.setattr("milp.sdp.relaxation.SWEEPS", 1)
    monkeypatch.setattr(
        SemidefiniteRelaxation,
        "can_improve",
        lambda self, cutoff: len(self._history) < 5 * self._cold and self.lemma.bound < cutoff,
    )
