from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotfill.core.dates import dates_agree, find_dates


def values(text, written=None):
    return [found.value for found in find_dates(text, written)]


@pytest.mark.parametrize(
    "text, value",
    [
        ("3 May 1961", "1961-05-03"),
        ("Sept. 3rd, 1961", "1961-09-03"),
        ("the 3rd of MAY 1961", "1961-05-03"),
        ("May\r\n1961", "1961-05-XX"),
        ("1961", "1961-XX-XX"),
        ("1961-05-03", "1961-05-03"),
        ("23/11/1979", "1979-11-23"),
        ("11/23/1979", "1979-11-23"),
        ("02/08/2022", "2022-XX-XX"),
        ("30 February 1961", "1961-02-XX"),
        ("the 1960s", "196X-XX-XX"),
        ("March 12", "XXXX-03-12"),
        ("44 BC", "44 BC"),
        ("Tuesday", "Tuesday"),
    ],
)
def test_a_date_keeps_its_precision(text, value):
    assert values(text) == [value]


@pytest.mark.parametrize(
    "text, value",
    [
        ("Thursday", "2021-01-07"),
        ("last Thursday", "2020-12-31"),
        ("Friday", "2021-01-01"),
        ("yesterday", "2021-01-06"),
        ("Dec. 28", "2020-12-28"),
        ("Jan. 2", "2021-01-02"),
        ("last month", "2020-12-XX"),
        ("last year", "2020-XX-XX"),
        ("three years ago", "2018-XX-XX"),
        ("June last year", "2020-06-XX"),
        ("Tuesday, Dec. 22", "2020-12-22"),
        ("Tuesday of last week", "2020-12-29"),
        ("the day before yesterday", "2021-01-05"),
        ("a year ago today", "2020-XX-XX"),
        ("twenty-five years ago", "1996-XX-XX"),
        ("June '98", "1998-06-XX"),
        ("March 5th of 2019", "2019-03-05"),
        ("Easter Sunday in 1998", "1998-XX-XX"),
        ("Good Friday", "Good Friday"),
        ("4 June of that year", "XXXX-06-04"),
    ],
)
def test_a_relative_date_counts_back_from_the_documents(text, value):
    assert values(text, "2021-01-07") == [value]


def test_only_a_year_that_belongs_to_the_day_is_taken():
    assert values("on Jan. 2 in 100 degree heat", "2021-01-07")[0] == "2021-01-02"
    assert values("born in June 1950 and raised in Bonn, died on Jan. 2", "2021-01-07")[1] == "2021-01-02"
    assert values("fell ill in June 1950 and died on Jan. 2", "2021-01-07")[1] == "XXXX-01-02"


def test_a_verb_is_no_month():
    assert values("They may march.") == []


@given(st.dates(date(1000, 1, 1)), st.sampled_from(["%d %B %Y", "%B %d, %Y", "%b %d %Y", "%Y-%m-%d", "%d-%b-%Y"]))
def test_every_spelling_gives_the_same_day(day, spelling):
    assert values(f"born {day.strftime(spelling)} in Oslo") == [day.isoformat()]
    assert dates_agree(day.isoformat(), f"{day.year}-XX-XX")


@given(
    st.lists(
        st.sampled_from(["0", "00", "39", "0000", "9999", "May", "ſept", "last", "years ago", "/", "-", " ", "BC"])
    ),
    st.dates(),
)
def test_dates_lie_apart_in_any_text(parts, written):
    found = find_dates("".join(parts), written.isoformat())
    assert all(one.end <= following.start for one, following in zip(found, found[1:]))
