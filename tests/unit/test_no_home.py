"""Executors whose home folder cannot be written."""

import os
import pwd
import subprocess
import sys
from pathlib import Path

import pytest

from mineru_spark import EngineError
from mineru_spark.core.environment.folders import home_variables
from tests.support.pdfs import marked_pdf
from tests.support.running import parse_file


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Spark's folder, on an executor whose home is missing and cannot be made, even by root."""
    (tmp_path / "file").touch()
    (folder := tmp_path / "blockmgr").mkdir()
    for name in ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "TORCHINDUCTOR_CACHE_DIR", "LOCAL_DIRS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "file/home"))
    monkeypatch.setenv("SPARK_LOCAL_DIRS", f"{tmp_path}/gone,{folder}")
    return folder


def test_an_engine_keeps_its_caches_in_sparks_folder(scratch, vllm):
    assert parse_file(marked_pdf(1, 1), **vllm.options).status == "ok"
    variables = vllm.starts()[0]["env"]
    assert Path(variables["HOME"]).is_dir()
    assert all(Path(variables[name]).is_relative_to(scratch) for name in ("HOME", "TORCHINDUCTOR_CACHE_DIR"))


def test_a_task_shares_that_hub_cache_and_keeps_its_home(scratch):
    code = "import mineru_spark, os, huggingface_hub.constants as hub; print(hub.HF_HUB_CACHE, os.environ['HOME'])"
    cache, home = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert cache == f"{home_variables(scratch)['HOME']}/.cache/huggingface/hub"
    assert home == os.environ["HOME"]


def test_yarns_folder_comes_next_and_then_the_engines_own(scratch, tmp_path, monkeypatch):
    monkeypatch.delenv("SPARK_LOCAL_DIRS")
    assert Path(home_variables(tmp_path / "engine")["HOME"]).is_relative_to(tmp_path / "engine")
    monkeypatch.setenv("LOCAL_DIRS", str(scratch))
    assert Path(home_variables(tmp_path / "engine")["HOME"]).is_relative_to(scratch)


def test_a_writable_home_is_left_alone(scratch, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "HOME" not in home_variables(tmp_path) and not any(scratch.iterdir())


@pytest.mark.parametrize("has_volume", [False, True])
def test_what_a_read_only_home_holds_is_still_found(scratch, tmp_path, monkeypatch, has_volume):
    image = tmp_path / "image"
    volume = image / ".cache/huggingface"
    (volume / "hub/models--org--baked").mkdir(parents=True)
    (volume / "token").write_text("login")
    monkeypatch.setenv("HOME", str(image))
    # Root may write whatever a folder's mode says.
    monkeypatch.setattr(
        os, "access", lambda path, _: not path.is_relative_to(image) or (has_volume and path.is_relative_to(volume))
    )
    for _ in range(2):
        cache = Path(home_variables(tmp_path)["HOME"], ".cache/huggingface")
    assert (cache / "token").read_text() == "login" and (cache / "hub/models--org--baked").is_dir()
    (cache / "hub/models--org--new").mkdir()
    assert (volume / "hub/models--org--new").exists() == has_volume


def test_a_folder_that_others_can_write_is_refused(scratch):
    (theirs := scratch / f"mineru-spark-{os.getuid()}").mkdir()
    theirs.chmod(0o777)
    with pytest.raises(EngineError, match="open to other users"):
        home_variables(scratch)


def test_a_user_with_no_name_gets_one(tmp_path, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)
    assert home_variables(tmp_path)["USER"] == str(os.getuid())
