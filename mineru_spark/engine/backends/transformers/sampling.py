"""Sampling for one request. The settings mean what they do in vLLM: penalties count the answer's tokens only."""

from collections import defaultdict
from typing import Any

import torch

from mineru_spark.engine.backends.chat_server import Completion


class Answer:
    """The tokens generated so far for one request."""

    def __init__(self, completion: Completion, prompt_tokens: int, context: int) -> None:
        self.completion = completion
        self.prompt_tokens = prompt_tokens
        self.limit = min(completion.body.get("max_tokens") or context, context - prompt_tokens)
        self.tokens: list[int] = []
        self._ngram = completion.body.get("vllm_xargs", {}).get("no_repeat_ngram_size", 0)
        self._generator = torch.Generator().manual_seed(completion.body.get("seed", 0))
        self._followers: dict[tuple[int, ...], list[int]] = defaultdict(list)

    def add(self, token: int) -> None:
        if self._ngram > 1:
            self._followers[tuple(self.tokens[1 - self._ngram :])].append(token)
        self.tokens.append(token)

    def adjust(self, scores: Any) -> None:
        """Applies the request's penalties, n-gram ban and temperature in place, so that the top score is the next
        token.
        """
        body = self.completion.body
        presence, frequency = body.get("presence_penalty", 0), body.get("frequency_penalty", 0)
        if self.tokens and (presence or frequency):
            seen, counts = torch.tensor(self.tokens, device=scores.device).unique(return_counts=True)
            scores[seen] -= presence + frequency * counts
        if self._ngram > 1 and (banned := self._followers.get(tuple(self.tokens[1 - self._ngram :]))):
            scores[banned] = -torch.inf
        if body.get("temperature") and body.get("top_k") != 1:
            # The largest score after Gumbel noise is a sample, so the caller can always take the argmax.
            best, places = scores.topk(top_k if 0 < (top_k := body.get("top_k", 0)) < len(scores) else len(scores))
            noise = torch.empty(len(best)).exponential_(generator=self._generator).log().to(scores.device)
            scores.fill_(-torch.inf)[places] = best / body["temperature"] - noise
