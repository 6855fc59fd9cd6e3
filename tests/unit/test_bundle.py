"""jobs/databricks.yml, as far as it can be checked without Databricks."""

import json
import os
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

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


def test_it_follows_the_published_schema():
    if not (file := os.environ.get("DATABRICKS_BUNDLE_SCHEMA")):
        pytest.skip("Save the output of `databricks bundle schema`, and name the file in DATABRICKS_BUNDLE_SCHEMA.")
    # Python's expressions lack Go's classes of letters and digits.
    schema = json.loads(Path(file).read_text().replace(r"\\p{L}", "a-zA-Z").replace(r"\\p{N}", "0-9"))
    validator = jsonschema.Draft202012Validator(schema)
    validator.validate(BUNDLE)
    assert not validator.is_valid(yaml.safe_load(FILE.read_text().replace("python_file", "python_files")))
