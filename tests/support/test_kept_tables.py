import numpy as np
import pytest

from pipeline.support import kept_tables


@pytest.fixture
def new_process(tmp_path, monkeypatch):
    """Gives a function as a new process has it, and counts its builds."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    def squares(count):
        start.builds += 1
        return np.arange(count) ** 2

    def start():
        return kept_tables.kept(squares)

    start.builds = 0
    return start


def test_a_table_is_built_once_for_each_subject_and_version_of_the_code(new_process, monkeypatch):
    assert [new_process()(count).sum() for count in (4, 4, 5, 4)] == [14, 14, 30, 14]
    assert new_process.builds == 2
    assert new_process()(4).flags.writeable  # or kernels would be compiled a second time
    monkeypatch.setattr(kept_tables, "result_digest", lambda _: "other")
    assert (new_process()(4).sum(), new_process.builds) == (14, 3)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-9], lambda data: bytes(len(data)), lambda data: data.replace(b"1", b"2")],
)
def test_a_damaged_file_is_built_again(damage, new_process, tmp_path):
    new_process()(9)
    (path,) = tmp_path.glob("dealsim/tables-*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [new_process()(9).sum(), new_process()(9).sum(), new_process.builds] == [204, 204, 2]


def test_with_nowhere_to_write_it_is_built_each_time(new_process, monkeypatch):
    monkeypatch.setattr(kept_tables, "writable_cache", lambda _: None)
    assert [new_process()(4).sum(), new_process()(4).sum(), new_process.builds] == [14, 14, 2]
