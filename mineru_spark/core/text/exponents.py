"""Exponents and indexes in plain text."""

_RAISED = str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")


def raised_or_lowered(text: str, *, raised: bool) -> str:
    """Writes text in Unicode's superscripts or subscripts, so that 10⁵ does not read as 105.

    The text is left as it is if it has a letter with no such form.
    """
    table = _RAISED if raised else _LOWERED
    if all(ord(each) in table or not each.isalpha() for each in text):
        return text.translate(table)
    return text
