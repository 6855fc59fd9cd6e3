import argparse
import json
import os
import socketserver
import sys
import tempfile
import time
import uuid
from pathlib import Path

from tests.support.server import Handler, Script, doctags, mark_of

parser = argparse.ArgumentParser()
for flag in ("--model", "--uds", "--served-model-name", "--die-on", "--core-fails-with"):
    parser.add_argument(flag)
for flag in ("--max-num-seqs", "--memory-for-seqs"):
    parser.add_argument(flag, type=int, default=256)
for switch in ("--fail-to-load", "--stall-first"):
    parser.add_argument(switch, action="store_true")
args, _ = parser.parse_known_args()
device = os.environ.get("CUDA_VISIBLE_DEVICES")
starts = Path(args.model, "starts.log")
is_first = not starts.exists()
with starts.open("a") as log:
    log.write(json.dumps({"pid": os.getpid(), "device": device, "argv": sys.argv, "env": dict(os.environ)}) + "\n")
if args.fail_to_load:
    sys.exit("The weights are damaged.")


def fail_in_the_core(cause):
    """As vLLM 0.28 does: the core's process logs the cause, and the front end a long traceback that points at it."""
    print("(EngineCore pid=7) ERROR 01-01 10:00:00 [core.py:1] Traceback (most recent call last):")
    print(f"(EngineCore pid=7) ERROR 01-01 10:00:00 [core.py:1] {cause}")
    print('(APIServer pid=6)   File "api_server.py", line 1, in run_server\n' * 40)
    sys.exit("(APIServer pid=6) RuntimeError: Engine core initialization failed. See root cause above.")


if args.core_fails_with:
    fail_in_the_core(args.core_fails_with)
if os.environ.get("FAKE_TORCH") and os.environ.get("VLLM_USE_FLASHINFER_SAMPLER") != "0":
    fail_in_the_core("RuntimeError: Could not find nvcc and default cuda_home='/usr/local/cuda' doesn't exist")
if len(f"{tempfile.gettempdir()}/{uuid.uuid4()}") > 107:
    fail_in_the_core("zmq.error.ZMQError: ipc path is longer than 107 characters")


def die(last_words):
    print(last_words, flush=True)
    os._exit(1)


def answer(request):
    if args.stall_first and is_first:
        time.sleep(120)
    if args.max_num_seqs > args.memory_for_seqs:
        die("torch.OutOfMemoryError: CUDA out of memory.")
    if args.die_on and args.die_on in mark_of(request.image):
        die("An illegal memory access.")
    return doctags(f"{mark_of(request.image)} on device {device}.")


server = socketserver.ThreadingUnixStreamServer(args.uds, Handler)
server.script = Script(answer, models=[args.served_model_name])
server.serve_forever()
