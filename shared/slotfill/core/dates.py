"""Dates in running text, normalised as TAC does: YYYY-MM-DD with X for each digit that is not known."""

import re
from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from slotfill.core.names import fold, name_words

_MONTHS = "january february march april may june july august september october november december".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
COUNTS = dict(zip(_UNITS, range(1, 20))) | dict(zip(_TENS, range(20, 100, 10)))
_NUMBER = rf"(?:(?:{'|'.join(_TENS)})[\s-])?(?:{'|'.join(COUNTS)})"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|(?:sept|{'|'.join(month[:3] for month in _MONTHS)})\b\.?)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{3,4}|['’]\d\d)"
_ON = rf"(?:(?:{'|'.join(_WEEKDAYS)}),?\s+(?:the\s+)?)?"
_ERA = r"(?P<era>\s*B\.?C\.?(?:E\.?)?)?"

# Fuller forms come first: of two that overlap, the earlier wins.
_PATTERNS = [
    re.compile(rf"(?<!\w)(?:{pattern})(?!\w)", re.I)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>[01]?\d)(?P=mark)(?P<day>[0-3]?\d)",
        r"(?P<one>[0-3]?\d)(?P<mark>[-/.])(?P<other>[0-3]?\d)(?P=mark)(?P<year>\d{4})",
        rf"{_ON}{_DAY}(?:\s+of\s+|\.?\s+|-){_MONTH}(?:,?\s*|-|\s+(?:of|in)\s+(?=\d{{4}})){_YEAR}{_ERA}",
        rf"{_ON}{_MONTH}\s*(?:the\s+)?{_DAY}(?:\s*,\s*|\s+|\s+(?:of|in)\s+(?=\d{{4}})){_YEAR}{_ERA}",
        rf"{_MONTH},?\s+(?:of\s+)?{_YEAR}{_ERA}",
        rf"{_ON}{_DAY}\s+(?:of\s+)?{_MONTH}(?:\s+(?P<shift>last|this)\s+year)?",
        rf"{_ON}{_MONTH}\s+{_DAY}(?:\s+(?P<shift>last|this)\s+year)?",
        rf"{_MONTH}\s+(?:of\s+)?(?P<shift>last|this)\s+year",
        r"(?P<decade>\d{3})0['’]?s",
        r"(?P<century>\d\d?)(?:st|nd|rd|th)[\s-]century",
        r"(?P<year>\d{1,4})(?P<era>\s*B\.?C\.?(?:E\.?)?)",
        rf"(?:\w+\s+(?:{'|'.join(_WEEKDAYS)}),?\s+(?:(?:in|of)\s+)?(?=\d{{4}}))?(?P<year>\d{{3,4}})",
        rf"(?P<count>\d\d?|an?|{_NUMBER})\s+(?P<unit>day|week|month|year|decade)s?\s+ago(?:\s+today)?",
        rf"(?P<undatable>(?:a|one|good|easter|palm|ash|black|bloody)\s+(?:{'|'.join(_WEEKDAYS)}))",
        rf"(?P<last>last\s+)?(?P<weekday>{'|'.join(_WEEKDAYS)})(?P<week>\s+(?:of\s+)?last\s+week)?",
        r"(?P<eve>day\s+before\s+)?(?P<near>yesterday|last\s+night|today|tonight|this\s+(?:morning|afternoon|evening))",
        r"(?P<shift>last|this)\s+(?P<unit>week(?:end)?|month|year)",
        rf"(?P<last>last\s+)?{_MONTH}",
    )
]
_OTHER_YEAR = re.compile(
    r"\b(?:that|the\s+(?:same|following|next))\s+year\b|\d{4}\s+and\s+(?:died|was\s+killed)\b", re.I
)


@dataclass(frozen=True, slots=True)
class WrittenDate:
    start: int
    end: int
    value: str  # the words themselves where the form cannot hold them: a year BC, or "Tuesday" with no date to go by


def find_dates(text: str, written: str | None = None, *, recent: bool = True) -> list[WrittenDate]:
    """The dates of a text, in order. `written` is the document's own date, which relative ones count from.

    If `recent`, a month without a year is the latest such month, unless the text speaks of another year.
    """
    today = date.fromisoformat(written) if written else None
    recent = recent and not _OTHER_YEAR.search(text)
    found: list[WrittenDate] = []
    for match in _matches(text):
        if not any(match.start() < other.end and other.start < match.end() for other in found):
            parts = {name: fold(part) for name, part in match.groupdict().items() if part}
            found.append(WrittenDate(*match.span(), _normalised(parts, today, recent) or " ".join(match[0].split())))
    return sorted(found, key=lambda written_date: written_date.start)


def _matches(text: str) -> Iterator[re.Match[str]]:
    return (
        match for pattern in _PATTERNS for match in pattern.finditer(text) if match[0] not in ("may", "march", "mar")
    )


def dates_agree(one: str, other: str) -> bool:
    """Whether two normalised dates could be the same day."""
    return len(one) == len(other) and all(a == b or "X" in (a, b) for a, b in zip(one, other))


def _normalised(parts: dict[str, str], today: date | None, recent: bool) -> str | None:
    if "era" in parts or "undatable" in parts:
        return None
    if "decade" in parts:
        return f"{parts['decade']}X-XX-XX"
    if "century" in parts:
        return f"{max(0, int(parts['century']) - 1):02d}XX-XX-XX"
    if "one" in parts:
        month, day = sorted((int(parts["one"]), int(parts["other"])))
        # 02/08/2022 is in February or August, depending on who wrote it.
        return _iso(int(parts["year"]), month, day) if day > 12 or day == month else _iso(int(parts["year"]))
    if "month" in parts or "year" in parts:
        return _calendar(parts, today, recent)
    return _relative(parts, today) if today and today.year > 1000 else None


def _calendar(parts: dict[str, str], today: date | None, recent: bool) -> str:
    name = parts.get("month", "0")
    month = int(name) if name.isdigit() else [known[:3] for known in _MONTHS].index(name[:3]) + 1
    day = int(parts.get("day", 0))
    year = parts.get("year", "0")
    if not year.isdigit():  # '98, in the latest century that puts it in the past
        return _iso(today.year - (today.year - int(year[1:])) % 100 if today else 0, month, day)
    if "year" in parts or today is None or not (recent or parts.keys() & {"shift", "last"}):
        return _iso(int(year), month, day)
    if "shift" in parts:
        return _iso(today.year - (parts["shift"] == "last"), month, day)
    # Births, deaths and foundings lie in the past.
    to_come = (month, day) > (today.month, today.day) or ("last" in parts and month == today.month)
    return _iso(today.year - to_come, month, day)


def _relative(parts: dict[str, str], today: date) -> str:
    if "week" in parts:
        return (today - timedelta(7 + today.weekday() - _WEEKDAYS.index(parts["weekday"]))).isoformat()
    if "weekday" in parts:
        days = (today.weekday() - _WEEKDAYS.index(parts["weekday"])) % 7
        return (today - timedelta(days or 7 * ("last" in parts))).isoformat()
    if "near" in parts:
        return (today - timedelta(parts["near"].startswith(("yesterday", "last")) + ("eve" in parts))).isoformat()
    word = parts.get("count", "1" if parts.get("shift") == "last" else "0")
    count = int(word) if word.isdigit() else sum(COUNTS.get(part, 1) for part in name_words(word))
    if parts["unit"] == "day":
        return (today - timedelta(count)).isoformat()
    if parts["unit"].startswith("week"):
        day = today - timedelta(weeks=count)
        return _iso(day.year, day.month)
    if parts["unit"] == "month":
        year, month = divmod(12 * today.year + today.month - 1 - count, 12)
        return _iso(year, month + 1)
    return _iso(today.year - count * (10 if parts["unit"] == "decade" else 1))


def _iso(year: int, month: int = 0, day: int = 0) -> str:
    month = month if month <= 12 else 0
    day = day if month and day <= monthrange(year or 2000, month)[1] else 0
    return "-".join(f"{part:0{width}d}" if part else "X" * width for part, width in ((year, 4), (month, 2), (day, 2)))
