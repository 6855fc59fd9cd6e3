"""A user's schema in the one form that extraction works with, whatever form it was given in."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from mineru_spark.core.errors import UsageError
from mineru_spark.extraction.spark_schemas import json_schema_of_ddl, json_schema_of_struct

SHIPPED = ("invoice", "receipt")
# Exact, with room for any sum of money and for unit prices in millionths.
DEFAULT_DECIMAL = "decimal(24,6)"
_SQL_TYPES = {"string": "string", "number": DEFAULT_DECIMAL, "integer": "bigint", "date": "date", "boolean": "boolean"}
_TAKEN_NAMES = ("doc_id", "needs_review")
# Deeper than this, a schema refers to itself.
_MAX_DEPTH = 8
_MAX_FIELDS = 200
# Spark's own limit.
_MAX_PRECISION = 38


@dataclass(frozen=True)
class SchemaField:
    """A value that is wanted of each document, or a list of such values or of objects."""

    # "total", or "seller.name" for a field of an object.
    name: str
    type: Literal["string", "number", "integer", "date", "boolean", "object"]
    description: str = ""
    # The values that an enum allows.
    choices: tuple[str, ...] = ()
    is_required: bool = False
    is_list: bool = False
    # The fields of each object in a list of objects.
    items: tuple["SchemaField", ...] = ()
    sql_type: str = "string"


Schema = tuple[SchemaField, ...]


def load_schema(given: Any, *, reads_files: bool = True) -> Schema:
    """Reads a JSON Schema (a dict, its text or its file), a Pydantic model, a Spark schema, DDL, or a shipped name.

    Raises UsageError, which names the field, for a schema that cannot be served.
    """
    root = _as_json_schema(given, reads_files)
    top = _resolved(root, root, "The schema")
    if not isinstance(top.get("properties"), Mapping) or not top["properties"]:
        raise UsageError("The schema must be an object with at least one field under `properties`.")
    for name in (name for name in top["properties"] if name.lower() in _TAKEN_NAMES):
        raise UsageError(f"Field {name!r} has the name of a column that extraction adds. Rename it.")
    fields = []
    for field in _fields_of(top, root, "", is_required=True):
        fields.append(field)
        if len(fields) > _MAX_FIELDS:
            raise UsageError(f"Field {field.name!r} is past the limit of {_MAX_FIELDS} fields.")
    return tuple(fields)


def _as_json_schema(given: Any, reads_files: bool = False) -> Mapping[str, Any]:
    if hasattr(given, "model_json_schema"):
        return given.model_json_schema(by_alias=False)
    if hasattr(given, "jsonValue"):
        return json_schema_of_struct(given.jsonValue())
    if isinstance(given, Mapping):
        is_sparks = given.get("type") == "struct" and "fields" in given
        return json_schema_of_struct(given) if is_sparks else given
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"A schema is a JSON Schema, a Pydantic model, a Spark schema or DDL, not {given!r:.60}.")
    text = os.fspath(given).strip().lstrip("\ufeff")
    if text in SHIPPED:
        return _parsed(resources.files(__package__).joinpath(f"schemas/{text}.json").read_bytes(), text)
    if text.startswith("{"):
        return _parsed(text, "The schema")
    if reads_files and os.path.isfile(path := os.path.expanduser(text)):
        return _parsed(Path(path).read_bytes(), text)
    if text.lower().endswith(".json") or not re.search(r"[\s:]", text):
        raise UsageError(f"The schema {text!r} is no file, and not one of {', '.join(SHIPPED)}.")
    return json_schema_of_ddl(text)


def _parsed(text: str | bytes, what: str) -> Mapping[str, Any]:
    try:
        found = json.loads(text)
    except ValueError as error:
        raise UsageError(f"{what} is not valid JSON: {error}") from None
    return _as_json_schema(found if isinstance(found, dict) else {})


def _fields_of(node: Mapping[str, Any], root: Any, prefix: str, *, is_required: bool) -> Iterator[SchemaField]:
    """The fields of an object. Those of the objects in it come in their place, under dotted names."""
    seen, required = set(), node.get("required")
    for key, given in node["properties"].items():
        name = prefix + key
        if not re.fullmatch(r"[^.\[\]`\x00-\x1f]+", key) or key.lower() in seen:
            raise UsageError(f"Field {name!r} needs a name of its own, with no dot, bracket or backtick.")
        if name.count(".") > _MAX_DEPTH:
            raise UsageError(f"Field {name!r} lies more than {_MAX_DEPTH} objects deep.")
        seen.add(key.lower())
        child = _resolved(given, root, f"Field {name!r}")
        needed = is_required and isinstance(required, list) and key in required and not child.get("nullable")
        if child.get("type") == "array":
            yield replace(_list_field(name, child, root), is_required=needed)
        elif child.get("properties") and isinstance(child["properties"], Mapping):
            yield from _fields_of(child, root, f"{name}.", is_required=needed)
        else:
            yield replace(_scalar_field(name, child), is_required=needed)


def _list_field(name: str, node: Mapping[str, Any], root: Any) -> SchemaField:
    item = _resolved(node.get("items"), root, f"Each item of field {name!r}")
    description = _description(name, node) or _description(name, item)
    if not (item.get("properties") and isinstance(item["properties"], Mapping)):
        return replace(_scalar_field(name, item), description=description, is_list=True)
    for key, given in item["properties"].items():
        if _resolved(given, root, f"Field '{name}.{key}'").get("type") in ("array", "object"):
            raise UsageError(f"Field '{name}.{key}' is a list or an object inside a list, which is not supported.")
    items = _fields_of(item, root, f"{name}.", is_required=True)
    own = tuple(replace(each, name=each.name.removeprefix(f"{name}.")) for each in items)
    return SchemaField(name, "object", description, is_list=True, items=own)


def _scalar_field(name: str, node: Mapping[str, Any]) -> SchemaField:
    choices = [each for each in node.get("enum", [node.get("const")]) if each is not None]
    kind: Any = node.get("type") or ("string" if choices else None)
    if kind == "string" and node.get("format") == "date":
        kind = "date"
    elif kind == "string" and node.get("format") in ("date-time", "time", "binary"):
        kind = node["format"]
    if str(kind) not in _SQL_TYPES:
        raise UsageError(
            f"Field {name!r} has {f'the type {kind}' if kind else 'no type'}. It must be a string, a number, an "
            "integer, a date, a boolean, an enum, an object with fields, or a list of those."
        )
    sql_type = node.get("sql_type") or ("decimal(20,2)" if kind == "number" and node.get("multipleOf") == 0.01 else "")
    if not re.fullmatch(
        r"|double|float|real|(?:tiny|small|big)?int|byte|short|integer|long|decimal\(\d+,\d+\)", sql_type
    ):
        raise UsageError(f"Field {name!r} has the unknown SQL type {sql_type!r}.")
    precision, scale = map(int, re.findall(r"\d+", sql_type) or (1, 0))
    if not scale <= precision <= _MAX_PRECISION:
        raise UsageError(f"Field {name!r} has the type {sql_type}, but a decimal has at most {_MAX_PRECISION} digits.")
    if kind in ("number", "integer") and not all(type(each) in (int, float) for each in choices):
        raise UsageError(f"Field {name!r} is a number, but its enum has other values.")
    allowed = tuple(map(str, choices)) if kind != "boolean" else ()
    return SchemaField(name, kind, _description(name, node), allowed, sql_type=sql_type or _SQL_TYPES[kind])


def _description(name: str, node: Mapping[str, Any]) -> str:
    """A field's title and description. Pydantic makes a title of each name, which adds nothing."""
    title = str(node.get("title", ""))
    is_new = title.lower().replace(" ", "") != name.rpartition(".")[2].lower().replace("_", "")
    return ". ".join(filter(None, [title * is_new, str(node.get("description", ""))]))


def _resolved(node: Any, root: Any, what: str, depth: int = 0) -> dict[str, Any]:
    """A node with its reference followed, and with one type. `nullable` says whether null was among its types."""
    if not isinstance(node, Mapping) or depth > _MAX_DEPTH:
        raise UsageError(f'{what} needs a type, as in {{"type": "string"}}.')
    own = {key: value for key, value in node.items() if key not in ("$ref", "anyOf", "oneOf", "allOf")}
    if reference := node.get("$ref"):
        target = root if str(reference).startswith("#") else None
        for step in str(reference).split("/")[1:]:
            target = target.get(step) if isinstance(target, Mapping) else None
        if target is None:
            raise UsageError(f"{what} refers to {reference}, which is not in the schema.")
        return _resolved(target, root, what, depth + 1) | {"title": ""} | own
    options = node.get("anyOf") or node.get("oneOf") or node.get("allOf")
    if isinstance(node.get("type"), list):
        options = [{"type": each} for each in own.pop("type")]
    if not options:
        return own
    found = [_resolved(each, root, what, depth + 1) for each in options]
    typed = [each for each in found if each.get("type") != "null"]
    if [each.get("type") for each in typed] == ["number", "string"]:  # Pydantic's Decimal
        typed.pop()
    if len(typed) != 1:
        raise UsageError(f"{what} allows several types, but a column has one.")
    return typed[0] | own | {"nullable": any(each.get("type") == "null" for each in found)}
