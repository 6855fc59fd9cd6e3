"""The commands about models and machines: `prepare`, `doctor` and `serve`."""

import shlex
from functools import partial
from typing import Annotated, Any

import typer

import mineru_spark as ms
from mineru_spark.cli.shared import (
    EXIT_FAILED,
    Conf,
    Remote,
    app,
    checked_options,
    exit_codes,
    spark_settings,
    with_option_flags,
)
from mineru_spark.core.options import Options

_MODEL_OPTIONS = ("pipeline", "revision", "backend", "engine_python")
_ENGINE_OPTIONS = (
    *_MODEL_OPTIONS,
    "model",
    "served_model_name",
    "engine_args",
    "engine_start_timeout",
    "engine_stall_timeout",
)


@app.command()
@partial(with_option_flags, only=(*_MODEL_OPTIONS, "server_url"))
def prepare(
    folder: Annotated[str, typer.Argument(help="A folder that every executor sees. Give it to a run as --model.")],
    download: Annotated[bool, typer.Option(help="Fetch what is missing, or only check.")] = True,
    **options: Any,
) -> None:
    """Download and check a pipeline's checkpoint, for a cluster without internet."""
    with exit_codes():
        pipeline = checked_options(options).pipeline
        del options["pipeline"]
        path = ms.prepare_pipeline(pipeline, folder, download=download, **options)
    print(f"Ready. Parse with: --pipeline {pipeline} --model {shlex.quote(path)}")


@app.command()
@with_option_flags
def doctor(
    remote: Remote = None,
    conf: Conf = None,
    deep: Annotated[
        bool, typer.Option(help="Also start the engine on each executor, and have it read test pages.")
    ] = False,
    **options: Any,
) -> None:
    """Report what the driver and each executor have for a run with these options, and how to mend what is wrong."""
    with exit_codes():
        from mineru_spark.spark.api.doctor import examine

        places = examine(checked_options(options), remote, spark_settings(conf), deep=deep)
    for place, findings in places.items():
        print(place)
        for each in findings:
            print(f"  {'FAULT' if each.remedy else 'ok':<6}{each.subject:<14}{each.found}")
            if each.remedy:
                print(f"{'':<22}{each.remedy}")
    if any(each.remedy for findings in places.values() for each in findings):
        raise typer.Exit(EXIT_FAILED)


@app.command()
@partial(with_option_flags, only=_ENGINE_OPTIONS)
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 30000,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    **options: Any,
) -> None:
    """Run the engine as an OpenAI-compatible server. If MINERU_VL_API_KEY is set, clients must send that key."""
    with exit_codes():
        from mineru_spark.engine.host import gateway

        gateway.serve(Options.of({**options, "server_url": ()}), host, port)
