"""Runs the two networks of RapidOCR's wheel on OpenVINO, which computes in bfloat16 where the processor can."""

import math
import sys
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
from rapidocr.ch_ppocr_det.utils import DBPostProcess

# OpenVINO compiles its kernels anew for each size of input, which takes longer than the reading. So lines are
# padded to one of a few widths, each this many times the last, and pages to a multiple of these pixels.
_WIDTH_STEP, _PAGE_STEP = 1.08, 96
# In pixels: what the recognizer was trained on, and the width of the strips for each of which it names a letter.
_LINE_HEIGHT, _STRIP, _LEAST_WIDTH = 48, 8, 64
_BOXES = DBPostProcess(thresh=0.3, box_thresh=0.4, max_candidates=10_000, unclip_ratio=1.6, use_dilation=True)


class Letter(NamedTuple):
    """A recognized character or space. `middle` runs from 0 at the line's left end to 1."""

    text: str
    middle: float
    confidence: float


def find_lines(grey: np.ndarray) -> np.ndarray:
    """The four corners of each line of text in an image."""
    below, right = (-side % _PAGE_STEP for side in grey.shape)
    padded = cv2.copyMakeBorder(grey, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(np.median(grey[::8, ::8]),))
    height, width = grey.shape
    corners, _ = _BOXES(_run("det", padded)[:, :, :height, :width], grey.shape)
    return np.reshape(corners, (-1, 4, 2))


def read_line(grey: np.ndarray) -> list[Letter]:
    """The characters in the image of one upright line."""
    # Drawn narrower, a line is read sooner, but loses one of a doubled letter.
    used = math.ceil(_LINE_HEIGHT * grey.shape[1] / grey.shape[0])
    steps = max(0, math.ceil(math.log(used / _LEAST_WIDTH, _WIDTH_STEP)))
    width = _STRIP * math.ceil(_LEAST_WIDTH * _WIDTH_STEP**steps / _STRIP)
    line = np.full((_LINE_HEIGHT, width), 127, np.uint8)
    line[:, :used] = cv2.resize(grey, (used, _LINE_HEIGHT))
    (chances,) = _run("rec", line)
    best, alphabet = chances.argmax(axis=1), _alphabet()
    # A letter may fill several strips. The class 0 is a blank, which parts a letter from its double.
    strips = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0)).tolist()
    return [Letter(alphabet[best[at]], (at + 0.5) * _STRIP / used, float(chances[at, best[at]])) for at in strips]


def _run(network: str, grey: np.ndarray) -> np.ndarray:
    """The network's output for a grey image. It is valid until that network runs again."""
    pixels = np.empty((1, 3, *grey.shape), np.float32)
    pixels[:] = grey * np.float32(2 / 255) - 1
    return _load(network)[1].infer([pixels], share_inputs=True, share_outputs=True)[0]


@cache
def _alphabet() -> list[str]:
    return ["", *_load("rec")[0].get_rt_info()["framework"]["character"].value.splitlines(), " "]


@cache
def _load(network: str) -> tuple[Any, Any]:
    """A network's model, and the request that runs it on one thread."""
    # OpenVINO's converter reports usage as it is imported, and has no switch. The runtime does without it.
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]
    from openvino import Core, Type

    core = Core()
    model = core.read_model(str(files("rapidocr") / "models" / f"PP-OCRv6_{network}_small.onnx"))
    # On ARM its own choice would be float16, whose range is narrow.
    precision = "bf16" if core.get_property("CPU", "INFERENCE_PRECISION_HINT") == Type.bf16 else "f32"
    settings = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": precision}
    return model, core.compile_model(model, "CPU", settings).create_infer_request()
