import pytest

from milp.lp import relaxation
from milp.methods import branch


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
