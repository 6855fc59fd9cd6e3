"""A simulated accelerator: a server that speaks MinerU's protocol, batches continuously and computes nothing.

The costs are set so that a full engine does about 4.47 pages and 4,938 generated tokens a second: MinerU2.5 on an
H200, as others quote its report. How that time divides between the three costs is our own estimate.
"""

import asyncio
import heapq
import io
import itertools
import json
import random
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pybase64
from aiohttp import web
from PIL import Image

from benchmarks.speed.answers import answer, layout

SECONDS_PER_IMAGE_TOKEN = 0.035e-3
SECONDS_PER_STEP = 4e-3
SECONDS_PER_SEQUENCE_AND_STEP = 0.04e-3
MAX_SEQUENCES = 256
MAX_IMAGE_TOKENS_PER_STEP = 16384
STAND_IN_LIBRARY = Path(__file__).with_name("stand_in")


class Accelerator:
    def __init__(self, scale: float) -> None:
        self._scale = scale
        self._waiting: deque[tuple[int, int, asyncio.Event]] = deque()
        self._arrival = asyncio.Event()
        # A heap, by the step at which each sequence ends.
        self.running: list[tuple[int, int, asyncio.Event]] = []
        # The simulator's limit: what its requests so far would have taken had every batch been full.
        self.least_seconds = 0.0

    async def generate(self, image_tokens: int, new_tokens: int) -> None:
        self._waiting.append((image_tokens, new_tokens, finished := asyncio.Event()))
        per_token = SECONDS_PER_SEQUENCE_AND_STEP + SECONDS_PER_STEP / MAX_SEQUENCES
        self.least_seconds += (image_tokens * SECONDS_PER_IMAGE_TOKEN + new_tokens * per_token) * self._scale
        self._arrival.set()
        await finished.wait()

    async def work(self) -> None:
        clock = 0.0
        for step in itertools.count():
            if not self.running and not self._waiting:
                self._arrival.clear()
                await self._arrival.wait()
                clock = time.monotonic()
            read = 0
            while self._waiting and len(self.running) < MAX_SEQUENCES and read < MAX_IMAGE_TOKENS_PER_STEP:
                image_tokens, new_tokens, finished = self._waiting.popleft()
                heapq.heappush(self.running, (step + new_tokens - 1, id(finished), finished))
                read += image_tokens
            cost = SECONDS_PER_STEP + len(self.running) * SECONDS_PER_SEQUENCE_AND_STEP + read * SECONDS_PER_IMAGE_TOKEN
            # Its own clock, so that a late wake-up on a busy host does not slow the device.
            clock += cost * self._scale
            await asyncio.sleep(clock - time.monotonic())
            while self.running and self.running[0][0] <= step:
                heapq.heappop(self.running)[2].set()


def answer_to(prompt: str, data: str, instant: bool) -> tuple[str, int, int]:
    if instant and "docling" in prompt:
        return "<doctag><text><loc_40><loc_40><loc_460><loc_460>Some text.</text></doctag>", 1, 1
    if instant:
        return layout(random.Random(0), 1)[0] if "Layout" in prompt else "Some text.", 1, 1
    # A crop's size is in its first bytes.
    return answer(prompt, Image.open(io.BytesIO(pybase64.b64decode(data if "Layout" in prompt else data[:2000]))))


def answer_to_body(body: bytes, instant: bool) -> tuple[str, int, int]:
    parts: list[dict[str, Any]] = json.loads(body)["messages"][-1]["content"]
    data = next(part["image_url"]["url"] for part in parts if "image_url" in part).partition(",")[2]
    return answer_to("".join(part.get("text", "") for part in parts), data, instant)


async def serve(scale: float, listener: socket.socket, folder: Path, devices: int) -> None:
    """Each device has a socket in the folder. The listener is the first device's too."""
    accelerators = [Accelerator(scale) for _ in range(devices)]

    async def complete(accelerator: Accelerator, request: web.Request) -> web.Response:
        # `request.read` would keep the image for as long as the request waits: gigabytes, with several devices.
        text, image_tokens, new_tokens = answer_to_body(await request.content.read(), not scale)
        if scale:
            await accelerator.generate(image_tokens, new_tokens)
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": image_tokens, "completion_tokens": new_tokens}
        return web.json_response({"object": "chat.completion", "choices": [choice], "usage": usage})

    async def generate(request: web.Request) -> web.Response:
        accelerator = accelerators[int(request.match_info["device"])]
        await asyncio.gather(*itertools.starmap(accelerator.generate, json.loads(await request.read())))
        return web.Response()

    async def models(_: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": "simulated"}]})

    async def metrics(_: web.Request) -> web.Response:
        lines = [
            f'vllm:num_requests_running{{engine="{at}"}} {len(each.running)}' for at, each in enumerate(accelerators)
        ]
        least = sum(each.least_seconds for each in accelerators) / devices
        return web.Response(text="\n".join([*lines, f"simulator:least_seconds {least}", ""]))

    for device, accelerator in enumerate(accelerators):
        app = web.Application(client_max_size=1 << 30)
        app.router.add_post("/v1/chat/completions", partial(complete, accelerator))
        app.router.add_post("/generate/{device}", generate)
        app.router.add_get("/v1/models", models)
        app.router.add_get("/metrics", metrics)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.UnixSite(runner, str(folder / f"socket-{device}"), backlog=1024).start()
        if not device:
            await web.SockSite(runner, listener, backlog=1024).start()
    print("ready", flush=True)
    await asyncio.gather(*(each.work() for each in accelerators))


@contextmanager
def simulating(scale: float, scratch: Path, devices: int = 1) -> Iterator[tuple[str, dict[str, str]]]:
    """Its URL, and the options that make it our resident engine. At a `scale` of 0 it answers at once."""
    model = scratch / "model"
    model.mkdir()
    (model / "config.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", __name__, str(scale), str(listener.fileno()), model, str(devices)]
        with subprocess.Popen(command, pass_fds=[listener.fileno()], stdout=subprocess.PIPE) as process:
            try:
                process.stdout.readline()
                yield f"http://127.0.0.1:{listener.getsockname()[1]}", {"backend": "vllm", "model": str(model)}
            finally:
                process.kill()


if __name__ == "__main__":
    asyncio.run(serve(float(sys.argv[1]), socket.socket(fileno=int(sys.argv[2])), Path(sys.argv[3]), int(sys.argv[4])))
