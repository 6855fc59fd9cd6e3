import sys
from types import SimpleNamespace

import pytest

import mineru_spark as ms
from mineru_spark.engine.revision import resolve_revision


def test_modelscope_is_asked_where_minerus_variable_says_so(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setenv("MINERU_MODEL_SOURCE", "modelscope")
    monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace())
    monkeypatch.setitem(
        sys.modules, "modelscope", SimpleNamespace(snapshot_download=lambda *call, **_: asked.append(call))
    )
    with pytest.raises(ms.EngineError, match="weights are missing"):
        ms.prepare_pipeline("v2.5", tmp_path)
    assert (asked, resolve_revision(ms.Options.of({}))) == ([("OpenDataLab/MinerU2.5-2509-1.2B",)], None)
    monkeypatch.setitem(sys.modules, "modelscope", None)
    with pytest.raises(ms.EngineError, match="Install the extra 'modelscope'"):
        ms.prepare_pipeline("v2.5", tmp_path)
