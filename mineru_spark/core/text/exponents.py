"""Exponents and indexes in plain text."""

_RAISED = str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")
_LOWERED = str.maketrans("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")


def raised_or_lowered(text: str, *, raised: bool) -> str:
    """Left level, 10⁵ would read as 105. Letters that Unicode cannot raise stay level, and so do those beside them."""
    table = _RAISED if raised else _LOWERED
    if all(ord(each) in table or not each.isalpha() for each in text):
        return text.translate(table)
    return text
