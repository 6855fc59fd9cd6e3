"""What the user docs let programs rely on, as plain data.

`python -m tests.support.surface FILE` records it for a release. Names are matched as words, so strike from the file any
attribute whose name the docs only use for something else.
"""

import dataclasses
import inspect
import json
import re
import sys
import tempfile
import typing
from pathlib import Path

from typer.main import get_command

import mineru_spark as ms
from mineru_spark.cli import app
from tests.support.pdfs import ROOT, folder_of, text_pdf

RELEASES = sorted((ROOT / "tests/fixtures/released").glob("*.json"))
TABLES = ("documents", "pages", "blocks", "chunks", "cells", "fields", "runs")
SCALAR_FUNCTIONS = ("mineru_parse", "mineru_markdown", "mineru_ai_parse_document", "pdf_info")
TABLE_FUNCTIONS = ("mineru_blocks", "mineru_cells", "pdf_pages")


def lost(released, now, path=""):
    """The places where `now` lacks or differs from what was released. Additions are no loss."""
    if path.endswith("/required"):
        return [f"{path}: {name} is now required" for name in now if name not in released]
    if path.endswith(")") and isinstance(released, list) and released[1] is None:  # it may have gained a default
        now = [now[0], None]
    if not (isinstance(released, dict) and isinstance(now, dict)):
        return [] if released == now else [f"{path}: {released!r} became {now!r}"]
    gone = [f"{path}/{key} is gone" for key in released if key not in now]
    return gone + [each for key in released if key in now for each in lost(released[key], now[key], f"{path}/{key}")]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    described = {"required": [each.name for each in parameters if _is_required(each)]}
    for position, each in enumerate(parameters):
        place = position if each.kind == each.POSITIONAL_OR_KEYWORD else each.kind.name
        described[f"({each.name})"] = [place, None if each.default is each.empty else repr(each.default)]
    return described


def _is_required(parameter):
    return parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD


def members(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("mineru_spark")]
    found = {"bases": dict.fromkeys((base.__name__ for base in kind.__mro__ if issubclass(base, Exception)), True)}
    for name in {name for base in ours for name in vars(base) if not name.startswith(("_", "model_"))}:
        member = getattr(kind, name)
        found[name] = signature(member) if inspect.isroutine(member) and callable(member) else "value"
    if dataclasses.is_dataclass(kind):
        found |= {field.name: "value" for field in dataclasses.fields(kind)}
    return found


def python_surface():
    names = {name: getattr(ms, name) for name in ms.__all__}
    found = {name: members(each) if inspect.isclass(each) else signature(each) for name, each in names.items()}
    for name in ("estimate", "export", "forget", "maintain", "open_output", "parse_file", "preview"):
        found[f"{name}()"] = members(typing.get_type_hints(names[name])["return"])
    found["Run.summary"] = members(typing.get_type_hints(ms.Run)["summary"])
    return found


def documented(python, root=ROOT):
    """The surface without the attributes that no code in the user docs or the notebooks names."""
    pages = [root / "README.md", *(page for page in (root / "docs").glob("*.md") if page.name != "design.md")]
    code = [found for page in pages for found in re.findall(r"(?s)```.*?```|`[^`]*`", page.read_text())]
    words = set(re.findall(r"\w+", " ".join([*code, *map(Path.read_text, (root / "notebooks").glob("*.ipynb"))])))
    return {
        name: {key: value for key, value in parts.items() if "bases" not in parts or key in {"bases", *words}}
        for name, parts in python.items()
    }


def option_surface():
    found = {}
    for name, schema in ms.Options.model_json_schema()["properties"].items():
        found[name] = {"default": schema["default"], "choices": dict.fromkeys(schema.get("enum", ()), True)}
    return found


def fingerprints():
    """Stored pages are found under these, so a changed one would pay for every page again."""
    pipelines = ["v2.5-pro-2605", "v2.5-pro-2604", "v2.5", "granite-docling", "v4-flash", "v4-basic", "v4-standard"]
    given = [{"pipeline": name} for name in (*pipelines, "v4-advanced", "v4-advanced-local", "v4-advanced-shared")]
    given += [{"mode": "text"}, {"mode": "vlm", "dpi": 100, "max_tokens": 9}, {"backend": "llama-cpp"}]
    given += [{"pipeline": "v4-basic", "engine_args": "--effort flash"}, {"revision": "r", "served_model_name": "n"}]
    return {json.dumps(each): ms.Options.of(each).fingerprint() for each in given}


def command_surface():
    found = {}
    for name, command in get_command(app).commands.items():
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        found[name] = {"required": [each.name for each in command.params if each.required]}
        found[name] |= {each.name: position for position, each in enumerate(arguments)}
        for each in command.params:
            if each not in arguments:
                described = {"default": each.default, "takes_value": not each.is_flag, "repeats": each.multiple}
                found[name] |= dict.fromkeys([*each.opts, *each.secondary_opts], described)
    return found


def columns(kind):
    if kind.typeName() == "struct":
        return {field.name: columns(field.dataType) for field in kind}
    return {"[]": columns(kind.elementType)} if kind.typeName() == "array" else kind.simpleString()


def column_surface(spark, folder, format):
    pdfs = ms.read_pdfs(spark, folder_of(folder / "in", {"a.pdf": text_pdf()}))
    run = ms.parse(pdfs, folder / "out", format=format, mode="text")
    frames = {name: getattr(run, name) for name in TABLES}
    frames["page_results"] = spark.read.parquet(str(folder / "out/page_results"))
    frames |= {"read_pdfs": pdfs, "explode_pages": ms.explode_pages(pdfs)}
    frames["parse_pages"] = ms.parse_pages(frames["explode_pages"], mode="text")
    frames["assemble_documents"] = ms.assemble_documents(frames["parse_pages"])
    frames["explode_blocks"] = ms.explode_blocks(frames["assemble_documents"])
    frames["parse_document"] = pdfs.select(ms.parse_document("content", mode="text"))
    ms.register(spark, mode="text")
    arguments = "content => X'00', options => map('mode', 'text')"
    frames |= {name: spark.sql(f"SELECT {name}({arguments}) AS result") for name in SCALAR_FUNCTIONS}
    frames |= {name: spark.sql(f"SELECT * FROM {name}({arguments})") for name in TABLE_FUNCTIONS}
    return {name: columns(frame.schema) for name, frame in frames.items()}


WITHOUT_SPARK = {
    "python": python_surface,
    "options": option_surface,
    "fingerprints": fingerprints,
    "commands": command_surface,
}


def save(surface, file):
    """A line for each name keeps the file short and its changes readable."""
    parts = (
        f'"{part}": {{\n' + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v, sort_keys=True)}" for k, v in names.items())
        for part, names in surface.items()
    )
    Path(file).write_text("{\n" + "\n},\n".join(parts) + "\n}\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        found = {name: describe() for name, describe in WITHOUT_SPARK.items()}
        found["python"] = documented(found["python"])
        found["columns"] = column_surface(ms.get_spark(), Path(scratch), "parquet")
    save(found, sys.argv[1])
