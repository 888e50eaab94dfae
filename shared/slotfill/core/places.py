"""Countries and provinces by the names that news gives them, from ISO 3166 through pycountry."""

import re
from functools import cache
from typing import Literal

from slotfill.core.names import name_words, word_set

Level = Literal["country", "province"]

# Elsewhere most provinces bear the name of their chief city, so a name alone does not tell the level.
_FEDERATIONS = word_set("US CA AU IN CN ZA")
_AMBIGUOUS = word_set(
    """georgia newyork washington quebec victoria singapore monaco luxembourg djibouti hongkong macao gibraltar jersey
    delhi chandigarh puducherry beijing shanghai tianjin chongqing jilin northwest districtofcolumbia puertorico"""
)
_HOME_NATIONS = word_set("England Scotland Wales") | {"Northern Ireland"}
_COUNTRY_NAMES = {
    "United States": "U.S.|U.S.A.|America",
    "United Kingdom": "U.K.|Britain|Great Britain",
    "Russian Federation": "Russia",
    "Türkiye": "Turkey",
    "United Arab Emirates": "UAE",
    "Côte d'Ivoire": "Ivory Coast",
    "Myanmar": "Burma",
    "Netherlands": "Holland",
    "Soviet Union": "USSR",
}
# The Associated Press's short forms; ISO gives the postal ones.
_STATE_NAMES = dict(
    pair.split("=")
    for pair in """ala=AL ariz=AZ ark=AR calif=CA colo=CO conn=CT del=DE fla=FL ill=IL ind=IN kan=KS mass=MA mich=MI
    minn=MN miss=MS mont=MT neb=NE nev=NV okla=OK ore=OR tenn=TN tex=TX wash=WA wva=WV wis=WI wyo=WY""".split()
)


def _key(name: str) -> str:
    return "".join(name_words(name.removeprefix("the ").removeprefix("The ")))


@cache
def _places() -> dict[str, tuple[Level, str]]:
    import pycountry

    places: dict[str, tuple[Level, str]] = {}
    for province in pycountry.subdivisions:
        if province.country_code in _FEDERATIONS and not province.parent_code:
            name = re.sub(r" (Sheng|Shi|Zizhiqu)$", "", province.name)
            places[_key(name)] = "province", _key(name)
            if province.country_code == "US":
                places[province.code[3:].lower()] = "province", _key(name)
    places |= {short: places[code.lower()] for short, code in _STATE_NAMES.items()}
    for country in pycountry.countries:
        for field in ("name", "common_name", "official_name"):
            places[_key(getattr(country, field, country.name))] = "country", _key(country.name)
    for name, others in _COUNTRY_NAMES.items():
        places |= {_key(other): ("country", _key(name)) for other in (name, *others.split("|"))}
    return places


def level_of(name: str) -> Level | None:
    """None for a city, and for a name that does not tell: Georgia, New York, LA."""
    key = _key(name)
    if key in _AMBIGUOUS or key not in _places() or (len(key) == 2 and _places()[key][0] == "province"):
        return None
    return _places()[key][0]


def split_place(place: str) -> dict[Level | Literal["city"], str]:
    """The parts of "Reno, Nevada, US" by level. The first part that is no country or province is the city."""
    parts = [part.strip() for part in place.split(",") if _key(part)]
    levels: dict[Level | Literal["city"], str] = {}
    for at, part in reversed(list(enumerate(parts))):
        key, before = _key(part), _key(parts[at - 1]) if at else ""
        is_province = key in _provinces() or _places().get(key, ("",))[0] == "province"
        # "Tbilisi, Georgia" is in the country, which has a province of that name; "Atlanta, Georgia" is not.
        is_country = level_of(part) == "country" or part in _HOME_NATIONS or key in _provinces().get(before, ())
        if is_country and (at or not levels):
            levels["country"] = part
        elif is_province and (at or (level_of(part) and "province" not in levels)):
            levels.setdefault("province", part)
        else:
            levels["city"] = part
    return levels


@cache
def _provinces() -> dict[str, set[str]]:
    """The provinces of every country, each with the countries that have one of that name."""
    import pycountry

    homes: dict[str, set[str]] = {}
    for province in pycountry.subdivisions:
        homes.setdefault(_key(province.name.partition(" [")[0]), set()).add(_key(province.country.name))
    return homes


def canonical(name: str) -> str:
    """The same string for every name of one country or province: "Calif." and "California"."""
    return _places().get(_key(name), (None, _key(name)))[1]
