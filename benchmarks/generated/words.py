"""Made-up sentences, names and figures."""

from random import Random


def _choices(text: str) -> list[str]:
    return text.split(", ")


NOUNS = _choices(
    "harbour, orchard, budget, library, bridge, survey, tenant, council, workshop, reservoir, timetable, clinic, "
    "warehouse, contract, vineyard, railway, archive, furnace, office, meadow, pension, cargo, permit, school, "
    "turbine, traffic, staff, forecast, market, district, laboratory, fleet"
)
_ADJECTIVES = _choices(
    "northern, annual, coastal, revised, public, smaller, long-term, efficient, rural, temporary, joint, "
    "well-known, official, seasonal, modest, independent, part-time, final, regional, difficult"
)
_VERBS = _choices(
    "supports, replaces, delays, funds, measures, affects, supplies, describes, exceeds, protects, follows, "
    "requires, confirms, limits"
)
_LINKS = _choices("and, because, although, while, whenever, so that, unless")
_PLACES = _choices("near, beyond, within, before, without, after, beside")
_NAMES = _choices("Alder, Brandt, Castillo, Dufour, Eriksen, Fontaine, Okafor, Haddad, Ishida, Novák, Müller")
FIGURE_KINDS = ("count", "money", "percent", "change", "small")


def phrase(random: Random) -> str:
    return f"{random.choice(_ADJECTIVES)} {random.choice(NOUNS)}"


def name(random: Random) -> str:
    return random.choice(_NAMES)


def caption(random: Random) -> str:
    """A few words with no full stop, as in a heading."""
    ending = f" {random.choice(_PLACES)} the {random.choice(NOUNS)}" if random.random() < 0.5 else ""
    return f"{phrase(random)}{ending}".capitalize()


def clause(random: Random) -> str:
    text = f"the {phrase(random)} {random.choice(_VERBS)} the {random.choice(NOUNS)}"
    endings = (
        "",
        f" {random.choice(_PLACES)} the {phrase(random)}",
        f" of {name(random)}",
        f" by {figure(random, random.choice(('count', 'percent')))} in {random.randint(1990, 2035)}",
    )
    return text + random.choice(endings)


def sentence(random: Random) -> str:
    text = clause(random)
    if random.random() < 0.5:
        text += f", {random.choice(_LINKS)} {clause(random)}"
    return f"T{text[1:]}."


def figure(random: Random, kind: str) -> str:
    match kind:
        case "count":
            return f"{random.randint(10, 10 ** random.randint(3, 6)):,}"
        case "money":
            return f"{random.uniform(1, 10 ** random.randint(2, 5)):,.2f}"
        case "percent":
            return f"{random.uniform(0, 100):.1f}%"
        case "change":
            return f"{random.uniform(-20, 20):.2f}"
    return str(random.randint(0, 99))


def date(random: Random) -> str:
    return f"{random.randint(2020, 2035)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
