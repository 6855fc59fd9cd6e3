"""The encodings that Windows names by number."""

_NAMED = {
    **{28590 + part: f"iso8859-{part}" for part in range(1, 16)},
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    **{10000: "mac_roman", 20127: "ascii", 20866: "koi8_r", 21866: "koi8_u", 38598: "iso8859-8"},
    **{51932: "euc_jp", 51949: "euc_kr", 54936: "gb18030", 65001: "utf-8"},
}
# Each of Windows' own code pages, with the encodings that mail is sent in there, and its languages.
_ANSI = {
    874: ((), "th"),
    932: ((50220, 50221, 50222, 51932), "ja"),
    936: ((54936,), "zh_CN zh_SG"),
    949: ((51949,), "ko"),
    950: ((), "zh_TW zh_HK zh_MO"),
    1250: ((28592,), "cs hr hu pl ro sk sl sq"),
    1251: ((20866, 21866, 28595), "be bg kk mk ru uk"),
    1252: ((), ""),
    1253: ((28597,), "el"),
    1254: ((28599,), "tr"),
    1255: ((28598, 38598), "he"),
    1256: ((28596,), "ar fa ur"),
    1257: ((28594, 28603), "et lt lv"),
    1258: ((), "vi"),
}


def encoding_of(code_page: int) -> str:
    """Returns Python's name for a code page, or an empty text for 0."""
    return _NAMED.get(code_page, f"cp{code_page}" if code_page else "")


def ansi_encoding(stated: int, sent_in: int, language: str) -> str | None:
    """Returns the encoding of a mail's texts that are not in Unicode, or None if nothing shows it.

    It goes by the mail's stated code page, else by the one that it was sent in, else by a language such as "pl_PL".
    """
    found = [
        *(page for given in (stated, sent_in) for page, (sent, _) in _ANSI.items() if given in (page, *sent)),
        *(page for page, (_, languages) in _ANSI.items() if {language, language[:2]} & set(languages.split())),
    ]
    return encoding_of(found[0]) if found else None
