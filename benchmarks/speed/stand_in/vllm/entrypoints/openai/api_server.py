import os
import signal
import sys
from pathlib import Path

model, socket = (Path(sys.argv[sys.argv.index(flag) + 1]) for flag in ("--model", "--uds"))
socket.symlink_to(model / f"socket-{os.environ.get('CUDA_VISIBLE_DEVICES', 0)}")
signal.pause()
