"""Continuous batching for a transformers model: sequences join and leave between any two decoding steps.

The model runs with no cache of its own. Its attention is ours, and keeps every sequence's keys and values.
"""

from typing import Any

import torch
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface

_GROWTH_TOKENS = 256


class RunningBatch:
    """The sequences that are being decoded together, and their cache of keys and values."""

    def __init__(self, model: Any) -> None:
        self._model, self._decoder = model, model.get_decoder()
        name = f"mineru_spark_{id(self)}"
        AttentionInterface.register(name, self._attend)
        self._decoder.config._attn_implementation = name
        # For each layer: (key or value, sequence, head, token, feature).
        self._kv_cache: list[Any] = []
        self._joining: list[Any] | None = None
        self._lengths: list[int] = []
        # Qwen2-VL gives an image fewer positions than tokens.
        self._shifts: list[int] = []
        self._rows = self._positions = self._mask = torch.empty(0)

    def join(self, inputs: Any) -> Any:
        """Read one prompt, which becomes the last sequence. Returns the scores of its first token."""
        joining: list[Any] = []
        self._joining = joining
        try:
            scores = self._model(**inputs, use_cache=False, logits_to_keep=1).logits[0, -1].float()
        finally:
            self._joining = None
        shift = getattr(self._model.model, "rope_deltas", None)
        self._shifts.append(0 if shift is None else int(shift))
        self._lengths.append(inputs["input_ids"].shape[1])
        room = max(self._lengths) + _GROWTH_TOKENS
        for layer, new in enumerate(joining):
            if len(self._lengths) == 1:
                self._kv_cache.append(_resized(new, room))
            else:
                self._kv_cache[layer] = torch.cat([_resized(self._kv_cache[layer], room), _resized(new, room)], dim=1)
        return scores

    def leave(self, row: int) -> None:
        """Removes a sequence. The later ones move up by one row."""
        del self._lengths[row], self._shifts[row]
        if not self._lengths:
            self._kv_cache.clear()
        for layer, memory in enumerate(self._kv_cache):
            self._kv_cache[layer] = torch.cat([memory[:, :row], memory[:, row + 1 :]], dim=1)

    def step(self, tokens: list[int]) -> Any:
        """Give each sequence its next token. Returns the scores of the ones after."""
        device, longest = self._model.device, max(self._lengths) + 1
        for layer, memory in enumerate(self._kv_cache):
            if memory.shape[3] < longest:
                self._kv_cache[layer] = _resized(memory, longest + _GROWTH_TOKENS)
        self._rows, self._positions = (
            torch.arange(len(tokens), device=device),
            torch.tensor(self._lengths, device=device),
        )
        self._mask = (torch.arange(longest, device=device) <= self._positions[:, None])[:, None, None]
        positions = self._positions + torch.tensor(self._shifts, device=device)
        ids = torch.tensor(tokens, device=device)
        hidden = self._decoder(input_ids=ids[:, None], position_ids=positions[:, None], use_cache=False)
        self._lengths = [length + 1 for length in self._lengths]
        return self._model.get_output_embeddings()(hidden.last_hidden_state[:, -1]).float()

    def _attend(self, layer: Any, query: Any, key: Any, value: Any, *_: Any, scaling: float, **__: Any) -> Any:
        """The model's attention function, which also stores the new keys and values in the cache."""
        if self._joining is not None:
            self._joining.append(torch.stack([key, value]))
            read = scaled_dot_product_attention(query, key, value, is_causal=True, scale=scaling, enable_gqa=True)
            return read.transpose(1, 2), None
        keys, values = self._kv_cache[layer.layer_idx][:, :, :, : self._mask.shape[-1]]
        keys[self._rows, :, self._positions], values[self._rows, :, self._positions] = key[:, :, 0], value[:, :, 0]
        # The heads that share a key are treated as so many tokens, so that it is read once.
        grouped = query.reshape(len(query), key.shape[1], -1, query.shape[-1])
        read = scaled_dot_product_attention(grouped, keys, values, attn_mask=self._mask, scale=scaling)
        return read.reshape(len(query), 1, -1, query.shape[-1]), None


def _resized(memory: Any, tokens: int) -> Any:
    """A layer's cache, padded or cut to hold this many tokens."""
    return pad(memory, (0, 0, 0, tokens - memory.shape[3]))
