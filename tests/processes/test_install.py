"""Installed outside the checkout, with no extras, the main job runs and leaves no engine."""

import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.support.pdfs import EXAMPLES, ROOT
from tests.support.running import wait_until


def run(*words, **options):
    subprocess.run(list(map(str, words)), check=True, timeout=900, **options)


def wheel(tmp_path):
    run("uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path / "dist", ROOT)
    return next((tmp_path / "dist").glob("*.whl"))


def git_url(tmp_path):
    if not (ROOT / ".git").exists():
        pytest.skip("This copy is not a git checkout.")
    return f"mineru-spark @ git+{ROOT.as_uri()}"


@pytest.mark.skipif(not shutil.which("uv"), reason="It installs with uv, which scripts/setup provides.")
@pytest.mark.parametrize("source", [wheel, git_url])
@pytest.mark.slow
def test_the_installed_command_runs(source, vllm, tmp_path, monkeypatch):
    programs = tmp_path / "environment/bin"
    run("uv", "venv", "--quiet", "--python", sys.executable, programs.parent)
    constraints = ROOT / "constraints.txt"
    run("uv", "pip", "install", "--quiet", "--python", programs / "python", "-c", constraints, source(tmp_path))
    assert not list(programs.parent.glob("lib/*/site-packages/torch"))
    for variable in ("PYSPARK_PYTHON", "SPARK_HOME", "PYTHONPATH"):
        monkeypatch.delenv(variable, raising=False)
    run(programs / "mineru-spark", "parse", EXAMPLES, "out", *vllm.flags(), cwd=tmp_path)
    assert sorted(pd.read_parquet(tmp_path / "out/pages").route) == ["hybrid", "text", "vlm"]
    assert len(vllm.starts()) == 1 and wait_until(lambda: not vllm.running())
    shutil.rmtree(programs.parent)
