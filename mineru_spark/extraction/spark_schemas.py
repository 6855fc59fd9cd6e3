"""Turns Spark's schemas into JSON Schema. It needs no JVM, so a task can read the DDL that a SQL function is given."""

import re
from collections.abc import Mapping
from typing import Any

from mineru_spark.core.errors import UsageError

_TOKEN = re.compile(r"""`(?:[^`]|``)+`|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\w+(?:\s*\([\d\s,]+\))?|\S""")
_INTEGERS = ("tinyint", "byte", "smallint", "short", "int", "integer", "bigint", "long")


def json_schema_of_struct(given: Any) -> dict[str, Any]:
    """`given` is a type as `DataType.jsonValue` gives it. A field's comment becomes its description."""
    if not isinstance(given, Mapping):
        return _scalar(given)
    if given["type"] == "array":
        return {"type": "array", "items": json_schema_of_struct(given["elementType"])}
    if given["type"] != "struct":
        return {"type": given["type"]}
    properties = {
        each["name"]: json_schema_of_struct(each["type"]) | {"description": each.get("metadata", {}).get("comment", "")}
        for each in given["fields"]
    }
    required = [each["name"] for each in given["fields"] if each.get("nullable") is False]
    return {"type": "object", "properties": properties, "required": required}


def json_schema_of_ddl(text: str) -> dict[str, Any]:
    """Reads DDL such as "total DECIMAL(12,2) COMMENT 'With tax', lines ARRAY<STRUCT<amount: DOUBLE>>"."""
    tokens = ["", *_TOKEN.findall(text)[::-1]]
    is_wrapped = tokens[-1].lower() == "struct" and tokens[-2] == "<"
    found = _type(tokens, "The schema") if is_wrapped else _struct(tokens)
    if tokens[-1]:
        raise UsageError(f"The schema cannot be read as DDL from {tokens[-1]!r} on.")
    return found


def _struct(tokens: list[str]) -> dict[str, Any]:
    """Takes the fields of a struct from the tokens, which are in reverse order."""
    found: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
    while not found["properties"] or _take(tokens, ","):
        name = tokens.pop() if tokens[-1] else ""
        name = name[1:-1] if name.startswith("`") else name
        if name in found["properties"]:
            raise UsageError(f"Field {name!r} is in the schema twice.")
        _take(tokens, ":")
        found["properties"][name] = field = _type(tokens, f"Field {name!r}")
        if _take(tokens, "not") and _take(tokens, "null"):
            found["required"].append(name)
        if _take(tokens, "comment") and tokens[-1]:
            field["description"] = re.sub(r"\\(.)", r"\1", tokens.pop()[1:-1])
    return found


def _type(tokens: list[str], what: str) -> dict[str, Any]:
    if not tokens[-1][:1].isalpha():
        raise UsageError(f"{what} has no type. DDL is written as in 'total DECIMAL(12,2), due_date DATE'.")
    kind = tokens.pop().lower()
    if not _take(tokens, "<"):
        return _scalar(kind)
    if kind not in ("array", "struct"):
        raise UsageError(f"{what} has the type {kind}, which is not supported.")
    found = {"type": "array", "items": _type(tokens, what)} if kind == "array" else _struct(tokens)
    if not _take(tokens, ">"):
        raise UsageError(f"{what} lacks its closing '>'.")
    return found


def _take(tokens: list[str], wanted: str) -> bool:
    """Takes the next token if it is this one."""
    return tokens[-1].lower() == wanted and bool(tokens.pop())


def _scalar(kind: str) -> dict[str, Any]:
    kind = "".join(kind.split())
    if kind == "date":
        return {"type": "string", "format": "date"}
    if kind in _INTEGERS:
        return {"type": "integer", "sql_type": kind}
    if kind in ("float", "real", "double"):
        return {"type": "number", "sql_type": kind}
    if decimal := re.fullmatch(r"(?:decimal|dec|numeric)(?:\((\d+)(?:,(\d+))?\))?", kind):
        # A bare DECIMAL has no cents in Spark, which nobody means.
        return {"type": "number"} | ({"sql_type": f"decimal({decimal[1]},{decimal[2] or 0})"} if decimal[1] else {})
    return {"type": "string" if re.match("(?:var)?char", kind) else kind}
