import gzip
import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slotfill.client.cli import main
from slotfill.core.places import split_place
from slotfill.core.settings import Settings
from slotfill.formats.sources import Unreadable
from slotfill.training.distant.wikitext import read_wikitext
from slotfill.training.examples import examples_of
from slotfill.training.records import read_records

ARTICLE = """{{Infobox engineer <!-- see the manual -->
| name = Neda Marrow
| birth_date = {{birth date and age|df=yes|1951|03|04}}
| birth_place = [[Dayton, Ohio|Dayton]], [[Ohio]], United States
| spouse = {{marriage|[[Dorian Velk]]|1980}}<ref>{{cite web|title=Teo Brinn}}</ref>
| children = Isa Marrow (born 1982)<br />Peter Marrow<br />Lena Marrow
| occupation = {{hlist|Civil [[engineer]]|a writer}}
| awards = Essel Prize
}}
[[File:Marrow.jpg|thumb|Marrow in 1951]]
'''Neda Marrow''' is a retired [[engineer]].<ref name="a">Teo Brinn, 2001.</ref> Her parents married in 1951.

== Life ==
Marrow was born in [[Dayton]], Ohio, on March 4, 1951. She married Dorian Velk, and won the Essel Prize.
Their children are Isa Marrow and Peter Marrow.
[[Category:Engineers]]"""
FILLS = {
    ("per:title", "engineer"),
    ("per:city_of_birth", "Dayton"),
    ("per:stateorprovince_of_birth", "Ohio"),
    ("per:date_of_birth", "March 4, 1951"),
    ("per:spouse", "Dorian Velk"),
    ("per:children", "Isa Marrow"),
    ("per:children", "Peter Marrow"),
}
KB = """<?xml version='1.0' encoding='UTF-8'?>
<knowledge_base>
<entity wiki_title="Quillon_Works" type="ORG" id="E0999003" name="Quillon Works (company)">
<facts class="Infobox Company"><fact name="key_people"><link entity_id="E1">Olaf Brinn</link>, CEO</fact>
<fact name="num_employees">1,200 (2008)</fact><fact name="homepage">http://quillon.example.com/</fact></facts>
<wiki_text><![CDATA[Quillon Works

Quillon Works is led by Olaf Brinn. In 2008 it had 1,200 staff. See www.quillon.example.com.]]></wiki_text></entity>
<entity wiki_title="Essel" type="GPE" id="E0999002" name="Essel">
<facts class="Infobox Settlement"><fact name="founded">1820</fact></facts><wiki_text>Essel dates from 1820.</wiki_text>
</entity></knowledge_base>"""


def line(title="Neda Marrow (engineer)", wikitext=ARTICLE):
    return json.dumps({"title": title, "wikitext": wikitext}) + "\n"


def fills(record):
    return {(fill.slot, record.text[fill.start : fill.end]) for fill in record.entities[0].fills}


@pytest.fixture
def distant(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        code = main(["distant", *arguments, "-o", "out.jsonl"])
        return (read_records([tmp_path / "out.jsonl"]) if code == 0 else code), capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.jsonl", line()),
        ("escaped.jsonl.gz", line(wikitext=escape(ARTICLE, {'"': "&quot;"}))),
        (
            "dump.xml",
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"><page><title>Neda Marrow</title>'
            f"<revision><text>{escape(ARTICLE)}</text></revision></page></mediawiki>",
        ),
    ],
)
def test_an_infobox_labels_its_own_article(distant, name, content):
    [record], _ = distant({name: content}, name)
    assert record.text.startswith("Neda Marrow is a retired engineer. Her parents married in 1951.\n\nMarrow was born")
    assert (record.entities[0].name, record.entities[0].type, fills(record)) == ("Neda Marrow", "PER", FILLS)
    assert set(record.covers) == {slot for slot, _ in FILLS} | {"per:country_of_birth"}
    taught = {label.slot for example in examples_of([record], Settings()) for label in example.labels if label.sure}
    assert taught == {slot for slot, _ in FILLS}


def test_the_reference_kb_gives_people_and_organisations_only(distant):
    [record], _ = distant({"kb.xml": KB}, "kb.xml")
    assert (record.id, record.entities[0].name) == ("E0999003", "Quillon Works")
    assert fills(record) == {
        ("org:top_members_employees", "Olaf Brinn"),
        ("org:number_of_employees_members", "1,200"),
        ("org:website", "www.quillon.example.com"),
    }


def test_a_bad_article_is_named_and_the_others_are_labelled(distant):
    files = {
        "a.jsonl": line("Teo Brinn", "Text.\n{{Infobox person\n| spouse = [[Ann") + "{oops\n" + line(),
        "kb.xml": KB.replace("Olaf Brinn</link>", "Olaf Brinn</link> & co"),
    }
    records, err = distant(files, *files)
    assert [record.entities[0].name for record in records] == ["Neda Marrow", "Quillon Works"]
    for place in ("a.jsonl, line 1 (Teo Brinn): has an infobox, at line 2", "a.jsonl, line 2", "kb.xml, line 4"):
        assert place in err


def test_a_users_mapping_adds_and_removes_fields(distant):
    files = {
        "a.jsonl": line(),
        "map.yaml": "fields: {awards: per:awards, children: []}",
        "s.yaml": "slots: {per:awards: }",
    }
    code, err = distant(files, "a.jsonl", "--mapping", "map.yaml")
    assert code == 2 and "map.yaml, field 'awards'" in err
    [record], _ = distant(files, "a.jsonl", "--mapping", "map.yaml", "--schema", "s.yaml")
    assert fills(record) == {fill for fill in FILLS if fill[0] != "per:children"} | {("per:awards", "Essel Prize")}


def test_about_a_third_is_held_out_and_articles_can_be_cut(distant, tmp_path):
    article = "{{Infobox person|birth_date=1950}}\nBorn in 1950.\n\nMore."
    files = {"a.jsonl": "".join(line(f"Ann Roe {number}", article) for number in range(60))}
    kept, _ = distant(files, "a.jsonl", "--held-out", "test.jsonl", "--max-words", "2")
    held = read_records([tmp_path / "test.jsonl"])
    assert len({record.id for record in kept + held}) == 60 and 12 <= len(held) <= 28
    assert {record.text for record in kept + held} == {"Born in 1950."}


@pytest.mark.parametrize(
    "layout",
    [
        "1|Q1:{slot}|{doc}|{number}|1|{filler}|0|1:2|1|0:9",
        "1|Q1:{slot}|{doc}|{filler}|1-2|3-4|0-9|C|C|C|{letter}|1",
        "1|Q1:{slot}|{doc}:0-9|{filler}|{doc}:1-2|{letter}|C|1",
    ],
)
def test_judged_answers_are_grounded_in_their_documents(distant, layout):
    doc = "ZZZ_ENG_20090312.0001"
    lines = [
        {"slot": "per:date_of_death", "doc": doc, "filler": "2009-03-10", "letter": "C", "number": 1},
        {"slot": "per:cause_of_death", "doc": doc, "filler": "sudden heart failure", "letter": "R", "number": 2},
        {"slot": "per:spouse", "doc": doc, "filler": "Olaf Brinn", "letter": "W", "number": -1},
        {"slot": "per:title", "doc": "GONE", "filler": "pilot", "letter": "C", "number": 1},
    ]
    files = {
        "q.xml": '<kbpslotfill><query id="Q1"><name>Neda Marrow</name><enttype>PER</enttype></query></kbpslotfill>',
        "key.tsv": "\n".join(layout.format(**fields) for fields in lines).replace("|", "\t"),
        "news": f'<DOC id="{doc}"><P>Neda Marrow died of heart\nfailure Tuesday, Olaf Brinn said.</P></DOC>',
    }
    [record], err = distant(files, "--queries", "q.xml", "--key", "key.tsv", "--corpus", "news")
    assert fills(record) == {("per:date_of_death", "Tuesday"), ("per:cause_of_death", "heart\nfailure")}
    assert "per:spouse" in record.covers and "document GONE" in err


def test_a_run_that_makes_nothing_leaves_the_output_alone(distant, tmp_path):
    code, err = distant({"out.jsonl": "earlier", "a.jsonl": line("Essel", "A town.")}, "a.jsonl")
    assert (code, (tmp_path / "out.jsonl").read_text()) == (2, "earlier") and "No record" in err


@given(st.lists(st.sampled_from([*"{}[]|=<>'\n:*a1 ", "{{", "}}", "[[", "]]", "<ref>", "{{dda|", "&#0;"]), max_size=30))
def test_any_wikitext_is_read_or_refused(parts):
    try:
        name, fields, text = read_wikitext("{{Infobox person|born=" + "".join(parts) + "}}" + "".join(parts))
    except Unreadable as error:
        assert "infobox" in str(error)
    else:
        assert name.startswith("infobox") and fields[0][0] == "born" and text == text.strip()


@pytest.mark.parametrize(
    "place, city, province, country",
    [
        ("Budapest, Hungary", "Budapest", None, "Hungary"),
        ("Lyon, Rhône, France", "Lyon", "Rhône", "France"),
        ("Atlanta, Georgia", "Atlanta", "Georgia", None),
        ("Tbilisi, Georgia", "Tbilisi", None, "Georgia"),
        ("Lebanon, Ohio", "Lebanon", "Ohio", None),
        ("New York, New York, U.S.", "New York", "New York", "U.S."),
        ("Ohio, United States", None, "Ohio", "United States"),
        ("Sydenham, Kent, England, UK", "Sydenham", "Kent", "England"),
    ],
)
def test_a_place_is_split_and_what_is_left_is_the_city(place, city, province, country):
    assert [split_place(place).get(level) for level in ("city", "province", "country")] == [city, province, country]
