"""A document's date, however its file spells it."""

import re
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)(?!\d)")
_UNIX_TIME = re.compile(r"(\d{9,10})(\d{3})?")  # seconds, or milliseconds as pandas writes them


def iso_date(written: object) -> str | None:
    """YYYY-MM-DD, or None unless the value settles one day: "March 2009" and "01/02/2024" do not."""
    text = str(written or "").strip()
    if not text or len(text) > 60:
        return None
    with suppress(ValueError, OverflowError):
        if seconds := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
        if parts := _YEAR_FIRST.match(text):
            plain = parts[2] or len(parts[0]) == 8
            return date(int(parts[1]), int(parts[3]), int(parts[4])).isoformat() if plain else None
        return _spelt_out(text)
    return None


def _spelt_out(text: str) -> str | None:
    from dateutil.parser import parse

    with warnings.catch_warnings(action="ignore"):  # of time zones, which do not bear on the day as written
        one = parse(text, default=datetime(2000, 1, 1), dayfirst=True).date()
        other = parse(text, default=datetime(2004, 3, 2), dayfirst=False).date()
    return one.isoformat() if one == other else None
