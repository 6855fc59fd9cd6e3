"""Where a sentence ends."""

import re

_SENTENCE_END = re.compile(r"[.!?:;。！？：；।؟…][\"'”’»)\]）」]*[⁰¹²³⁴⁵⁶⁷⁸⁹]*$")


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text))
