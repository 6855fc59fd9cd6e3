"""vLLM's in-process `LLM`, on a simulated accelerator. Only token counts go there, so no image is encoded."""

import json
import urllib.request
from contextlib import suppress
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from benchmarks.speed.answers import answer

SamplingParams = SimpleNamespace


class LLM:
    def __init__(self, model: str, **_: Any) -> None:
        """`model` is a folder that holds the simulator's URL. Each engine takes the next device."""
        self.llm_engine = SimpleNamespace(model_config=SimpleNamespace(max_model_len=16384))
        for device in count():
            with suppress(FileExistsError):
                Path(model, f"taken-{device}").touch(exist_ok=False)
                self._url = f"{Path(model, 'url').read_text()}/generate/{device}"
                return

    def get_tokenizer(self) -> Any:
        return SimpleNamespace(apply_chat_template=lambda messages, **_: str(messages))

    def generate(self, prompts: list[dict[str, Any]], **_: Any) -> list[Any]:
        answers = [answer(each["prompt"], each["multi_modal_data"]["image"][0]) for each in prompts]
        urllib.request.urlopen(self._url, json.dumps([each[1:] for each in answers]).encode()).close()
        return [
            SimpleNamespace(finished=True, outputs=[SimpleNamespace(text=text, finish_reason="stop")])
            for text, _, _ in answers
        ]
