"""What keeps the package easy to extend and to operate."""

import inspect
import logging
import os
import subprocess
import sys

import pytest

import mineru_spark as ms
from mineru_spark.core.keywords import Keywords
from mineru_spark.core.pipelines import PIPELINES, Pipeline
from mineru_spark.core.records import Block
from mineru_spark.engine.chat import Request
from mineru_spark.models.protocol import Reading
from tests.support.pdfs import marked_pdf
from tests.support.running import parse_file
from tests.support.server import Status, granite


def test_editors_are_offered_every_option():
    assert list(Keywords.__annotations__) == list(ms.Options.model_fields)


@pytest.mark.parametrize("name", [name for name in ms.__all__ if name.islower()])
def test_a_public_function_documents_each_argument(name):
    function = getattr(ms, name)
    assert [each for each in inspect.signature(function).parameters if f"{each}: " not in function.__doc__] == []
    assert "Raises:" in function.__doc__


def test_a_new_model_is_a_file_and_an_entry(server, monkeypatch):
    class PlainProtocol:
        @staticmethod
        def protocol(_):
            return PlainProtocol()

        async def read_page(self, image, ask):
            return Reading([Block(content=(await ask(Request(image, "Read."))).text)])

    monkeypatch.setitem(sys.modules, "mineru_spark.models.plain", PlainProtocol)
    monkeypatch.setitem(PIPELINES, "plain", Pipeline("plain", served_name_hint="plain"))
    server.models, server.answer = ["other", "acme/Plain-1B"], lambda request: f"Read by {request.body['model']}."
    assert parse_file(marked_pdf(1, 1), pipeline="plain", server_url=server.url).markdown == "Read by acme/Plain-1B."


def test_engine_starts_and_retries_are_logged(vllm, server, model, caplog):
    caplog.set_level(logging.INFO, "mineru_spark")
    parse_file(marked_pdf(1, 1), **vllm.options)
    server.answer = lambda request: Status(503) if len(server.requests) == 1 else granite(request)
    parse_file(marked_pdf(1, 1), **model)
    assert [each for each in ("Starting an engine", "is ready after", "HTTP 503") if each not in caplog.text] == []


def test_a_variable_turns_the_log_on():
    code = "import logging, mineru_spark; logging.getLogger('mineru_spark.worker').info('A step.')"
    environment = os.environ | {"MINERU_SPARK_LOG_LEVEL": "info"}
    ran = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert ran.stderr.endswith("INFO mineru_spark.worker: A step.\n")
