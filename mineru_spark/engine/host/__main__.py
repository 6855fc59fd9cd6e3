"""The host: the process that supervises one engine, and ends it when it idles or stalls, or its executor is gone."""

import asyncio
import contextlib
import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from mineru_spark.engine.spec import EngineFolder, EngineSpec, environment_for

# A working engine answers at once, even under load.
_METRICS_SECONDS = 5
_METRIC = re.compile(
    r"^\w+:(\w+_(?:tokens|decode)_total|\w*requests_(?:running|waiting|processing))(?:\{.*\})? (\S+)$", re.MULTILINE
)


def main(folder: EngineFolder, owner: psutil.Process) -> None:
    """Runs the engine until it or its `owner` ends, and then kills this whole process group."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        spec = folder.read_spec()
        _watch(_launch(folder, spec), folder, spec, owner)
    except OSError as error:
        print(f"The engine could not be started: {error}", flush=True)
    finally:
        folder.socket.unlink(missing_ok=True)
        _end_children()
        if not _is_alive(owner):
            shutil.rmtree(folder.path, ignore_errors=True)
        # Whatever has lost its parent on the way is still in this process group.
        os.killpg(0, signal.SIGKILL)


def _launch(folder: EngineFolder, spec: EngineSpec) -> subprocess.Popen[bytes]:
    command = [spec.python, "-u", "-m", "mineru_spark.engine.host.launch", str(folder.path)]
    return subprocess.Popen(command, env=environment_for(spec.python, folder.path), cwd=folder.path)


def _watch(server: subprocess.Popen[bytes], folder: EngineFolder, spec: EngineSpec, owner: psutil.Process) -> None:
    """Returns when the engine has died, idled or stalled, or when its owner is gone."""
    last_use = last_progress = last_check = time.monotonic()
    tokens = None
    while server.poll() is None and _is_alive(owner):
        time.sleep(0.1)
        now = time.monotonic()
        if folder.is_in_use():
            last_use = now
        elif now - last_use > spec.idle_timeout:
            return
        if now - last_check > spec.stall_timeout / 10:
            last_check = now
            tokens_now = _tokens_while_busy(folder)
            if tokens_now is None or tokens_now != tokens:
                tokens, last_progress = tokens_now, now
            elif now - last_progress > spec.stall_timeout:
                print(f"The engine made no token for {spec.stall_timeout:g} s and is ended.", flush=True)
                return
    if server.returncode == -signal.SIGKILL:
        print("The engine was killed, as the system does when it is out of memory.", flush=True)


def _tokens_while_busy(folder: EngineFolder) -> float | None:
    """The engine's token count, which shows progress where `/health` does not.

    None while the engine loads or has nothing to do, and -1 if it does not answer.
    """
    import aiohttp  # not at the top, where it would delay the engine's start

    async def fetch_metrics() -> str:
        connector, timeout = aiohttp.UnixConnector(str(folder.socket)), aiohttp.ClientTimeout(total=_METRICS_SECONDS)
        async with (
            aiohttp.ClientSession(connector=connector, timeout=timeout) as session,
            session.get("http://engine/metrics") as response,
        ):
            return await response.text(errors="replace")

    try:
        metrics = _METRIC.findall(asyncio.run(fetch_metrics()))
    except aiohttp.ClientConnectorError as error:
        # EAGAIN means a full queue: the engine has work, and takes none of it.
        return -1 if error.errno == errno.EAGAIN else None
    except (aiohttp.ClientError, OSError):
        return -1
    if not any(float(value) for name, value in metrics if "requests" in name):
        return None
    return sum(float(value) for name, value in metrics if name.endswith("_total"))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _end_children() -> None:
    children = psutil.Process().children(recursive=True)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                stop(child)
        _, children = psutil.wait_procs(children, timeout=2)


if __name__ == "__main__":
    main(EngineFolder(Path(sys.argv[1])), psutil.Process(int(sys.argv[2])))
