"""How much of a long run a server has work, where that server is simulated and is the bottleneck."""

import argparse
import asyncio
import multiprocessing
import socket
import tempfile
import time
from multiprocessing.sharedctypes import SynchronizedArray
from pathlib import Path

from aiohttp import web

import mineru_spark as ms
from benchmarks.speed import workloads

ANSWER = "<doctag><text><loc_40><loc_40><loc_460><loc_460>Some text.</text></doctag>"
FIRST, BUSY_UNTIL, IDLE, LONGEST_PAUSE = range(4)


def serve(listener: socket.socket, pages_a_second: float, times: "SynchronizedArray[float]") -> None:
    """It answers in the order of arrival, at a fixed rate."""

    async def complete(request: web.Request) -> web.Response:
        await request.read()
        now = time.monotonic()
        if not times[FIRST]:
            times[FIRST] = times[BUSY_UNTIL] = now
        pause = max(0.0, now - times[BUSY_UNTIL])
        times[IDLE] += pause
        times[LONGEST_PAUSE] = max(times[LONGEST_PAUSE], pause)
        times[BUSY_UNTIL] += pause + 1 / pages_a_second
        await asyncio.sleep(times[BUSY_UNTIL] - now)
        return web.json_response({"choices": [{"finish_reason": "stop", "message": {"content": ANSWER}}]})

    async def models(_: web.Request) -> web.Response:
        return web.json_response({"data": [{"id": "simulated"}]})

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/models", models)])
    web.run_app(app, sock=listener, print=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=20_000, help="of one page each")
    parser.add_argument("--rate", type=float, default=25, help="the pages a second that the server answers")
    parser.add_argument("--format", default="delta")
    args = parser.parse_args()
    times = multiprocessing.Array("d", 4)
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener, tempfile.TemporaryDirectory() as scratch:
        server = multiprocessing.Process(target=serve, args=(listener, args.rate, times), daemon=True)
        server.start()
        folder = workloads.notes(Path(scratch, "in"), args.files)
        spark, url = ms.get_spark(delta=args.format == "delta"), f"http://127.0.0.1:{listener.getsockname()[1]}"
        options = {"pipeline": "granite-docling", "mode": "vlm", "dpi": 72, "server_url": url, "format": args.format}
        print(ms.parse(ms.read_pdfs(spark, folder), Path(scratch, "out"), **options).summary)
        spark.stop()
        server.kill()
    seconds = times[BUSY_UNTIL] - times[FIRST]
    print(f"The simulated server had work for {1 - times[IDLE] / seconds:.1%} of {seconds:.0f} s.")
    print(f"Its longest pause was {times[LONGEST_PAUSE]:.1f} s.")


if __name__ == "__main__":
    main()
