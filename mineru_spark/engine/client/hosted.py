"""The errors that hosted APIs give, and the changes to a request that some of their models ask for.

Gateways such as LiteLLM and Databricks keep the provider's words but not its fields, so the whole body is searched.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from mineru_spark.engine.chat import Request

# What takes the place of a field that a reasoning model refuses. None means that it is left out.
_REPLACEMENTS = {"max_tokens": "max_completion_tokens", "temperature": None, "seed": None, "response_format": None}
_UNSUPPORTED = re.compile(r"(?i)unsupported|not support|deprecated")
# Servers that cannot hold an answer to a schema say so in many ways.
_ABOUT_SCHEMA = re.compile(r"(?i)response.?format|json.?schema|structured.?output|guided|grammar")
_FILTERED = re.compile(r"(?i)content_filter|content_?policy_?violation")


def refused_fields(body: str) -> set[str]:
    """The fields that an error's body calls unsupported, among those that a request can do without."""
    named = {name for name in _REPLACEMENTS if re.search(rf"\b{name}\b", body) and _UNSUPPORTED.search(body)}
    return named | {"response_format"} if _ABOUT_SCHEMA.search(body) else named


def without_fields(request: Request, refused: Collection[str]) -> Request:
    """The request with each refused field renamed or left out."""
    named = ((_REPLACEMENTS[name] if name in refused else name, value) for name, value in request.sampling.items())
    return replace(request, sampling={name: value for name, value in named if name})


def is_filtered(body: str) -> bool:
    """Whether a content filter refused the page before the model saw it."""
    return bool(_FILTERED.search(body))


def is_out_of_quota(body: str) -> bool:
    """Whether the account has no credit left. It comes as a 429, but no wait ends it."""
    return "insufficient_quota" in body


def reached_length_limit(body: str) -> bool:
    """Whether a reasoning model spent all its tokens on thinking, which OpenAI reports as a bad request."""
    return "model output limit was reached" in body
