"""The resident engine, as a real process with a stand-in vLLM in it."""

import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from mineru_spark import EngineError
from mineru_spark.engine.devices import task_devices
from mineru_spark.engine.host.local_endpoint import MAX_RESTARTS
from mineru_spark.engine.spec import environment_for
from tests.support.pdfs import ROOT, marked_pdf
from tests.support.running import codes_of, parse_file, parse_files, wait_until


def test_one_engine_serves_later_tasks_on_a_private_socket(vllm):
    for _ in range(2):
        assert {each.status for each in parse_files(marked_pdf(1, 3), marked_pdf(2, 1), **vllm.options)} == {"ok"}
    (start,) = vllm.starts()
    flags = vllm.last_flags()
    assert flags["--logits-processors"] == "mineru_vl_utils:MinerULogitsProcessor"
    assert os.stat(os.path.dirname(os.path.dirname(flags["--uds"]))).st_mode & 0o077 == 0
    assert start["env"]["VLLM_NO_USAGE_STATS"] == "1"


def test_local_mode_shares_out_the_visible_devices(vllm, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    monkeypatch.setenv("FAKE_TORCH", "cuda=24")
    markdown = parse_file(marked_pdf(1, 8), **vllm.options).markdown
    assert sorted(start["device"] for start in vllm.starts()) == ["4", "6"]
    assert "on device 4" in markdown and "on device 6" in markdown
    assert task_devices(["1"]) == task_devices(["6"]) == ["6"]


def test_a_killed_engine_is_started_again_and_an_idle_one_ends(vllm):
    parse_file(marked_pdf(1, 1), **vllm.options)
    os.kill(vllm.running()[0], signal.SIGKILL)
    assert parse_file(marked_pdf(1, 1), **vllm.options, engine_idle_timeout=1).status == "ok"
    assert len(vllm.starts()) == 2
    assert wait_until(lambda: not vllm.running())


def test_a_stalled_engine_is_replaced(vllm):
    parsed = parse_file(marked_pdf(1, 1), **vllm.options, engine_args="--stall-first", engine_stall_timeout=2)
    assert (parsed.status, len(vllm.starts())) == ("ok", 2)


def test_an_engine_that_is_slow_to_take_connections_is_waited_for(vllm):
    parse_file(marked_pdf(1, 1), **vllm.options)
    engine = psutil.Process(vllm.running()[0])
    engine.suspend()
    threading.Timer(3, engine.resume).start()
    # More pages than the five connections that the stand-in's socket queues.
    assert parse_file(marked_pdf(1, 16), **vllm.options).status == "ok"
    assert len(vllm.starts()) == 1


def test_an_engine_that_never_takes_its_connections_is_replaced(vllm):
    options = vllm.options | {"engine_stall_timeout": 3}
    parse_file(marked_pdf(1, 1), **options)
    psutil.Process(vllm.running()[0]).suspend()
    assert parse_file(marked_pdf(1, 16), **options).status == "ok"
    assert len(vllm.starts()) == 2


def test_setting_the_clock_starts_no_second_engine(vllm, monkeypatch):
    parse_file(marked_pdf(1, 1), **vllm.options)
    # The system shows a new time of day as a new time of boot.
    booted = psutil.boot_time()
    monkeypatch.setattr(psutil._psplatform, "boot_time", lambda: booted + 1)
    parse_file(marked_pdf(1, 1), **vllm.options)
    assert len(vllm.starts()) == 1


def test_a_model_that_cannot_load_says_why_and_what_to_do(vllm):
    with pytest.raises(EngineError, match=r"(?s)weights are damaged.*local folder.*server_url.*granite-docling"):
        parse_file(marked_pdf(1, 5), **vllm.options, engine_args="--fail-to-load")
    assert len(vllm.starts()) == 1


def test_a_vllm_with_no_device_is_not_started(vllm, monkeypatch):
    monkeypatch.setenv("FAKE_VLLM_DEVICE", "")
    with pytest.raises(EngineError, match="cannot run there"):
        parse_file(marked_pdf(1, 1), **vllm.options, backend="vllm")
    assert not vllm.starts()


def test_after_running_out_of_memory_it_takes_on_less(vllm):
    parsed = parse_file(marked_pdf(1, 4), **vllm.options, engine_args="--max-num-seqs 32 --memory-for-seqs 8")
    assert parsed.status == "ok"
    assert [start["argv"][-1] for start in vllm.starts()[1:]] == ["16", "8"]


def test_an_engine_that_always_dies_fails_the_task_with_its_log(vllm):
    with pytest.raises(EngineError, match=r"(?s)died 5 times.*illegal memory access"):
        parse_file(marked_pdf(1, 4), **vllm.options, engine_args=["--die-on", "Document"])
    assert len(vllm.starts()) == MAX_RESTARTS + 1


def test_pages_that_kill_the_engine_are_singled_out(vllm):
    files = marked_pdf(1, 6), marked_pdf(2, 3), marked_pdf(3, 5)
    parsed = parse_files(*files, **vllm.options, engine_args=["--die-on", "page 3"])
    assert list(map(codes_of, parsed)) == [
        [None, None, None, "crashed", None, None],
        [None] * 3,
        [None, None, None, "crashed", None],
    ]
    assert "illegal memory access" in parsed[0].pages[3].error.message


def test_another_model_or_application_gets_its_own_engine(vllm, tmp_path):
    (other := tmp_path / "other").symlink_to(vllm.model)
    for model in (vllm.model, other):
        parse_file(marked_pdf(1, 1), **vllm.options | {"model": str(model)})
    assert len(vllm.sockets()) == len(set(vllm.sockets())) == 2
    imports = "import sys; from tests.support.running import parse_file"
    application = f"{imports}; parse_file(sys.stdin.buffer.read(), **{vllm.options})"
    subprocess.run([sys.executable, "-c", application], input=marked_pdf(1, 1), cwd=ROOT, check=True)
    assert len(vllm.starts()) == 3 and wait_until(lambda: len(vllm.running()) == len(vllm.sockets()) == 2)


def test_a_folder_that_other_users_can_enter_is_not_used(vllm, tmp_path, monkeypatch):
    monkeypatch.setenv("MINERU_SPARK_RUNTIME_DIR", str(tmp_path))
    (folder := tmp_path / f"mineru-spark-{os.getuid()}").mkdir()
    folder.chmod(0o755)
    with pytest.raises(EngineError, match="open to other users"):
        parse_file(marked_pdf(1, 1), **vllm.options)


def test_an_environment_with_no_libraries_can_launch_an_engine(tmp_path):
    # With -S, Python sees no site-packages.
    command = [sys.executable, "-S", "-c", "import mineru_spark.engine.host.launch"]
    subprocess.run(command, env=environment_for("/another/bin/python", tmp_path), cwd=tmp_path, check=True)
