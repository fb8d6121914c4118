"""Whatever is wrong with the cache on disk, a kernel is compiled again and gives its answer."""

import importlib
import sys

import numba
import pytest

SOURCE = "from milp.runtime.compiler import kernel\n@kernel\ndef triple(x):\n    return 3 * x\n"


def flipped(content):
    """Inside the machine code, where the file stays a valid pickle."""
    at = max(content.find(b"ELF"), 0) + 80
    return content[:at] + bytes(byte ^ 255 for byte in content[at : at + 9]) + content[at + 9 :]


@pytest.fixture
def cache_hits(tmp_path, monkeypatch):
    """Runs the kernel as a new process would."""
    (tmp_path / "tripling.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def run():
        triple = importlib.import_module("tripling").triple
        assert triple(14) == 42
        del sys.modules["tripling"]
        return sum(triple.stats.cache_hits.values())

    assert run() == 0
    return run


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:60], flipped])
def test_a_damaged_cache_is_mended(cache_hits, tmp_path, files, damage):
    (path,) = tmp_path.rglob(files)
    path.write_bytes(damage(path.read_bytes()))
    assert [cache_hits(), cache_hits()] == [0, 1]


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_cache_that_cannot_be_written_is_done_without(cache_hits, tmp_path, files):
    (path,) = tmp_path.rglob(files)
    path.unlink()
    path.mkdir()
    assert cache_hits() == 0
