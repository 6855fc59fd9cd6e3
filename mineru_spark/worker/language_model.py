"""The language model that an extraction asks: its options, and one request to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter

from mineru_spark.core.errors import EngineError, InputError, UsageError
from mineru_spark.core.keywords import ModelKeywords
from mineru_spark.core.options import Options, digest, folder_revision
from mineru_spark.engine.chat import Request
from mineru_spark.engine.client.remote_endpoint import served_model
from mineru_spark.extraction.asking.questions import Question, answers_in
from mineru_spark.worker.job import Job
from mineru_spark.worker.parser import Parser

_QUESTION = TypeAdapter(Question)


@dataclass
class Answered:
    """What one request gave, and what it cost."""

    # Each answer as JSON, beside its question's hash.
    questions: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    prompt_tokens: int = 0
    completion_tokens: int = 0
    failure: str | None = None


def model_options(given: Mapping[str, Any]) -> Options | None:
    """Checks the options of `extract`'s language model. None if they name none. Raises UsageError for a bad one."""
    given = {name: value for name, value in given.items() if value is not None}
    for name in sorted(given.keys() - ModelKeywords.__annotations__.keys()):
        raise UsageError(f"extract has no option {name!r}. Its model's are {', '.join(ModelKeywords.__annotations__)}.")
    if not (given.get("model") or given.get("server_url")):
        for name in given:
            raise UsageError(f"{name} is for a language model, so it needs model or server_url.")
        return None
    # The environment's server and model name are those that read pages. The pipeline is the one for any chat model.
    name = str(given.get("model", "")) if given.get("server_url") else ""
    return Options.of({"pipeline": "markdown", "server_url": (), "served_model_name": name, **given})


def model_job(options: Options) -> Job:
    """The job that asks this model. A server's model that has no name yet is looked up, or EngineError is raised."""
    if options.server_url and not options.served_model_name:
        try:
            name = served_model(options.server_url[0], options)
        except EngineError as error:
            raise EngineError(f"No model was named, and the server could not tell: {error}") from None
        options = options.model_copy(update={"served_model_name": name})
    return Job.of(options)


def model_hash(options: Options) -> str:
    """What a model's answers are stored under. It is the same on any server and back end."""
    name = options.served_model_name if options.server_url else options.checkpoint
    return digest(folder_revision(name or "") or name, options.revision)


async def answered(parser: Parser, job: Job, question_json: str) -> Answered:
    """Asks one question. A fault of this request is the result's `failure`; one of the engine raises EngineError."""
    question, result = _QUESTION.validate_json(question_json), Answered()
    shape = {"name": "values", "strict": True, "schema": question.answer_schema}
    sampling = {
        "temperature": 0.0,
        "max_tokens": job.options.max_tokens or question.max_tokens,
        "response_format": {"type": "json_schema", "json_schema": shape},
    }
    request = Request(None, question.text, question.instructions, sampling, needs_special_tokens=False)
    try:
        reply = await parser.client(job).ask(request)
    except InputError as error:
        return Answered(failure=str(error))
    result.prompt_tokens, result.completion_tokens = reply.prompt_tokens, reply.completion_tokens
    try:
        answers = answers_in(reply.text, question, is_cut=reply.truncated)
    except ValueError as error:
        result.failure = str(error)
    else:
        result.questions, result.answers = list(answers), list(answers.values())
        result.failure = "The answer was cut off. Raise max_tokens." if len(answers) < len(question.hashes) else None
    return result
