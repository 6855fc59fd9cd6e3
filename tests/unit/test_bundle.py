"""jobs/databricks.yml, as far as it can be checked without Databricks."""

import re

import pytest
import yaml
from databricks.bundles.jobs import Job

from tests.support.pdfs import ROOT

FILE = ROOT / "jobs/databricks.yml"
BUNDLE = yaml.safe_load(FILE.read_text())


def test_its_variables_are_declared_and_its_paths_resolve():
    assert set(re.findall(r"\$\{var\.(\w+)}", FILE.read_text())) == set(BUNDLE["variables"])
    (task,) = BUNDLE["resources"]["jobs"]["parse_pdfs"]["tasks"]
    assert (FILE.parent / task["spark_python_task"]["python_file"]).is_file()
    project = (FILE.parent / BUNDLE["artifacts"]["wheel"]["path"]).resolve()
    assert (project / "pyproject.toml").is_file()
    assert (FILE.parent / task["libraries"][0]["whl"]).resolve().parent == project / "dist"


def test_the_engine_runs_in_the_environment_that_the_init_script_makes():
    (task,) = BUNDLE["resources"]["jobs"]["parse_pdfs"]["tasks"]
    assert "vllm" not in str(task["libraries"])
    (script,) = task["new_cluster"]["init_scripts"]
    text = (ROOT / script["workspace"]["destination"].removeprefix("${workspace.file_path}/")).read_text()
    folder = re.search(r"folder=\$\{1:-(.+)}", text)[1]
    assert f"--engine-python={folder}/bin/python" in task["spark_python_task"]["parameters"]


def test_its_job_follows_databricks_own_models():
    """They are generated from the published schema."""
    job = BUNDLE["resources"]["jobs"]["parse_pdfs"]
    assert Job.from_dict(job).as_dict() == job
    with pytest.raises(ValueError, match="max_runs"):
        Job.from_dict(job | {"max_runs": 1})
