import errno
import os
import shutil
import signal

import psutil
import pytest

import pipeline
from pipeline import DealsimError
from pipeline.runner import cells, driver
from pipeline.runner.progress import Progress
from pipeline.store.folder import Folder
from pipeline.studies import edge
from tests.helpers import data_files, start, wait_for

JOB = {"edge": {"players": [3, 4], "deals": 50, "streets": "turn"}}


@pytest.fixture
def expected(shards_run, tmp_path, monkeypatch):
    """The job has ten shards of ten deals."""
    monkeypatch.setattr(edge, "edge_shard_deals", lambda *_: 10)
    files = data_files(pipeline.run(JOB, tmp_path / "undisturbed"))
    shards_run.clear()
    return files


def interrupt(output, shards_run, after, number=signal.SIGINT, job=JOB, extend=False):
    advance = Progress.advance

    def signalling(*arguments):
        advance(*arguments)
        if len(shards_run) == after:
            os.kill(os.getpid(), number)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Progress, "advance", signalling)
        pipeline.run(job, output, extend=extend)


@pytest.mark.parametrize(("number", "after"), [(signal.SIGINT, 3), (signal.SIGTERM, 7)])
def test_a_stopped_run_repeats_no_finished_shard(expected, shards_run, tmp_path, command, number, after):
    interrupt(tmp_path / "out", shards_run, after, number)
    assert "unfinished" in command("show", tmp_path / "out").err
    assert data_files(pipeline.run(JOB, tmp_path / "out")) == expected
    assert len(shards_run) == len(set(shards_run)) == 10


@pytest.mark.parametrize(
    "harm",
    [
        lambda path, other: path.write_bytes(b""),
        lambda path, other: path.write_bytes(path.read_bytes()[:-1] + b"?"),
        lambda path, other: path.write_bytes(other.read_bytes()),
        lambda path, other: path.unlink(),
    ],
    ids=["emptied", "one byte changed", "another's content", "deleted"],
)
def test_only_a_damaged_checkpoint_is_computed_again(expected, shards_run, tmp_path, monkeypatch, harm):
    monkeypatch.setattr(cells, "CHECKPOINT_SECONDS", 0)
    interrupt(tmp_path / "out", shards_run, 9)
    harm(*sorted((tmp_path / "out").rglob("*.ckpt"))[2:4])
    assert data_files(pipeline.run(JOB, tmp_path / "out")) == expected
    assert shards_run[9:] == [(("holdem", 3), 2), (("holdem", 4), 4)]


@pytest.mark.parametrize("change", ["job", "code"])
def test_other_work_is_never_merged(expected, shards_run, tmp_path, monkeypatch, change):
    interrupt(tmp_path / "out", shards_run, 7)
    job = JOB | {"seed": 5} if change == "job" else JOB
    if change == "code":
        monkeypatch.setattr(driver, "code_digest", lambda _: "changed")
    with pytest.raises(DealsimError, match=r"an unfinished run of.*--overwrite"):
        pipeline.run(job, tmp_path / "out")
    (tmp_path / "out" / "_work" / "dealsim-run.json").write_text("{")  # even when nothing says whose the work is
    pipeline.run(job, tmp_path / "out")
    assert len(shards_run) == 7 + 10
    assert not (tmp_path / "out" / "_work").exists()


def test_a_full_disk_loses_nothing_that_was_saved(expected, shards_run, tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "CHECKPOINT_SECONDS", 0)
    write = Folder._write_through

    def filling(folder, path, data):
        write(folder, path, data[: 10 if len(shards_run) > 6 else None])
        if len(shards_run) > 6:
            raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch, pytest.raises(DealsimError, match=r"No space left.*same command") as caught:
        patch.setattr(Folder, "_write_through", filling)
        pipeline.run(JOB, tmp_path / "out")
    assert caught.value.exit_status == 1
    assert data_files(pipeline.run(JOB, tmp_path / "out")) == expected
    assert len(shards_run) == 11


@pytest.mark.slow
def test_a_local_run_resumes_after_ctrl_c_and_kill_and_leaves_no_process(long_job, tmp_path, shards_run):
    for workers, number, status in [(2, signal.SIGINT, 130), (1, signal.SIGKILL, -signal.SIGKILL)]:
        saved = len(list(tmp_path.rglob("*.ckpt")))
        run = start("run", long_job.path, "--output", tmp_path, "--workers", workers)
        wait_for(lambda saved=saved: len(list(tmp_path.rglob("*.ckpt"))) > saved)
        children = psutil.Process(run.pid).children(recursive=True)
        agents = [child for child in children if "Agent" in " ".join(child.cmdline()[:1])]
        ray_folder = next(child for child in children if child.name() == "raylet").environ()["RAY_TMPDIR"]
        (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)  # a terminal signals the whole group
        if number == signal.SIGKILL:
            for agent in agents:  # idle, and would take a minute to notice
                agent.kill()
            shutil.rmtree(ray_folder, ignore_errors=True)
        err = run.communicate(timeout=60)[1]
        assert (run.returncode, "Traceback" in err) == (status, False), err
        wait_for(lambda children=children: not any(map(is_alive, children)))
    assert data_files(pipeline.run(long_job.path, tmp_path)) == long_job.files
    assert len(shards_run) <= 14


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
