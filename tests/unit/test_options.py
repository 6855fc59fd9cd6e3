import inspect
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mineru_vl_utils import MinerUClient

from mineru_spark import Options, UsageError, parse_file
from mineru_spark.core.options import options_without_output
from mineru_spark.core.page_range import selected_pages
from mineru_spark.core.sections import section_of


def test_an_unknown_key_is_refused_with_the_nearest():
    with pytest.raises(UsageError, match="Did you mean 'pipeline'"):
        Options.of({"pipline": "v2.5"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "fast"}, "'mode'"),
        ({"backend": "http"}, "needs server_url"),
        ({"server_url": "localhost:8000"}, "http://"),
        ({"server_url": "http://user:hunter2@localhost"}, "no credentials"),
        ({"pipeline": "v4-flash", "mode": "vlm"}, "no model"),
        ({"page_range": "0-3"}, "numbered from 1"),
    ],
)
def test_a_bad_value_names_its_cause_and_no_secret(options, message):
    with pytest.raises(UsageError, match=message) as raised:
        Options.of({**options, "api_key": "hunter2"})
    assert "hunter2" not in str(raised.value)


def test_text_from_sql_or_flags_is_typed():
    options = Options.of({"dpi": "150", "images": "true", "server_url": "http://a/x/v1/, http://b", "api_key": "s3c"})
    assert (options.dpi, options.images, options.server_url) == (150, True, ("http://a/x", "http://b"))
    assert "s3c" not in repr(options)
    assert Options.of({"engine_args": {"max_model_len": 9, "enforce_eager": True}}).engine_args == (
        "--max-model-len",
        "9",
        "--enforce-eager",
    )


@given(st.sampled_from(sorted(Options.model_fields)), st.text())
def test_any_text_is_taken_or_refused_by_name(key, text):
    try:
        assert Options.of({key: text}).fingerprint()
    except UsageError as error:
        assert str(error).startswith("Option")


@pytest.mark.parametrize(
    ("typed", "pages"),
    [("1-3, 7", [0, 1, 2, 6]), ("7-", [6, 7]), ("2 – 3", [1, 2]), ("-2", [0, 1]), ("3 1 99", [0, 2])],
)
def test_page_ranges_as_typed(typed, pages):
    assert selected_pages(typed, 8) == pages


def test_only_what_changes_a_page_changes_the_fingerprint(tmp_path):
    base = Options().fingerprint()
    assert Options(chunk_size=99, images=True, backend="vllm", page_range="1").fingerprint() == base
    changed = [Options(dpi=100), Options(mode="vlm"), Options(pipeline="v2.5"), Options(revision="next")]
    assert len({base, *(options.fingerprint() for options in changed)}) == 5
    (tmp_path / "model.safetensors").write_bytes(b"old")
    before = Options(model=str(tmp_path)).fingerprint()
    (tmp_path / "model.safetensors").write_bytes(b"new")
    assert Options(model=str(tmp_path)).fingerprint() != before


@given(st.integers(1, 300))
def test_sections_tile_a_document_and_none_is_short(count):
    sections = list(dict.fromkeys(section_of(page, count) for page in range(count)))
    assert [page for section in sections for page in section] == list(range(count))
    assert all(min(count, 6) <= len(section) <= 12 for section in sections)


def test_a_driver_imports_no_model_library():
    blocked = "import sys; sys.modules.update(torch=None, vllm=None, transformers=None, delta=None)"
    code = f"{blocked}; import mineru_spark as ms, mineru_spark.cli; [getattr(ms, name) for name in ms.__all__]"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_back_end_name_of_mineru_vl_utils_is_taken(monkeypatch):
    monkeypatch.setenv("MINERU_VL_SERVER", "http://gpu:8000")
    names = get_args(inspect.signature(MinerUClient).parameters["backend"].annotation)
    ours = {Options.of({"backend": name}).backend for name in names}
    assert (len(names), ours) == (7, {"http", "transformers", "mlx", "lmdeploy", "vllm", "llama-cpp"})


def test_a_deployments_variables_give_key_and_model(monkeypatch):
    monkeypatch.setenv("DOC_PARSER_API_KEY", "key")
    monkeypatch.setenv("DOC_PARSER_MODEL", "ocr")
    remote = Options.of({"server_url": "http://gpu"})
    assert (remote.api_key.get_secret_value(), remote.served_model_name) == ("key", "ocr")
    assert Options.of({}).served_model_name is None
    monkeypatch.setenv("MINERU_VL_MODEL_NAME", "mineru")
    assert Options.of({"server_url": "http://gpu"}).served_model_name == "mineru"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("images", True),
        ("max_pages", 5),
        ("keep_ocr", "true"),
        ("refresh", "all"),
        ("delete_missing", True),
        ("max_removed", 0),
    ],
)
def test_an_option_that_needs_an_output_is_refused_without_one(name, value):
    with pytest.raises(UsageError, match=f"^{name} needs an output"):
        options_without_output({name: value})
    with pytest.raises(UsageError, match=f"^{name} needs an output"):
        parse_file(b"", mode="text", **{name: value})


def test_defaults_and_harmless_options_need_no_output():
    given = {"images": "false", "max_pages": None, "retry_failed": True, "commit_pages": 5}
    assert options_without_output(given) == Options.of(given)
