"""What a chunk's size is counted in: characters, or a tokenizer's tokens."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from mineru_spark.core.errors import UsageError

# Hardly any text has more characters to a token.
_MOST_CHARACTERS_PER_TOKEN = 8


@dataclass(frozen=True)
class Measure:
    """Counts a text's size. By default it counts characters."""

    count: Callable[[str], int] = len
    in_tokens: bool = False
    # What the tokenizer puts around a text.
    special_tokens: int = 0

    def most_characters(self, size: int) -> int:
        """The most characters that a text of this size is likely to have."""
        return size * _MOST_CHARACTERS_PER_TOKEN if self.in_tokens else size


@lru_cache(maxsize=2)
def measure_of(tokenizer: str | None) -> Measure:
    """The measure of a tokenizer, given as a hub name, a folder or a tokenizer.json; with None, that of characters.

    Raises UsageError if the tokenizer cannot be loaded.
    """
    if not tokenizer:
        return Measure()
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise UsageError("chunk_tokenizer needs the extra 'tokenizers', on the driver and every executor.") from None
    try:
        file = os.path.join(tokenizer, "tokenizer.json") if os.path.isdir(tokenizer) else tokenizer
        loaded = Tokenizer.from_file(file) if os.path.isabs(file) else Tokenizer.from_pretrained(tokenizer)
    except Exception as error:  # the library has no class of its own
        raise UsageError(f"chunk_tokenizer {tokenizer!r} cannot be loaded: {str(error).splitlines()[0]}") from None
    # A model's file may cut or pad every text to one length.
    loaded.no_truncation()
    loaded.no_padding()
    return Measure(lambda text: len(loaded.encode(text, add_special_tokens=False)), True, len(loaded.encode("")))
