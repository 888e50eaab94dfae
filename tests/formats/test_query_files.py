import pytest
import samples

from slotfill.core.errors import InputError
from slotfill.core.records import Query
from slotfill.formats import limits
from slotfill.formats.queries import make_queries, read_queries

QUERIES = [Query("Q1", "Inés Varga", "PER"), Query("Q2", "Harl & Finch, Inc.", "ORG")]
ROWS = [{"id": query.id, "name": query.name, "type": query.type} for query in QUERIES]


@pytest.fixture
def read(tmp_path):
    def read(name, content, default_type=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_queries(tmp_path / name, default_type)

    return read


@pytest.mark.parametrize("name", samples.NAMES)
def test_each_format_gives_the_same_queries(read, name):
    assert read(name, samples.NAMES[name](ROWS)) == QUERIES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "table",
    [
        'name,type\nInés Varga,person\n"Harl & Finch, Inc.",company',
        "sep=;\r\nNames, for May;\r\n;\r\n NAME ;Entity type\r\n"
        " Inés\xa0 Varga ;Person\r\n\r\nHarl & Finch, Inc.;Organisation;\r\n",
        '"Type", "Notes", "Name"\rper, , "Inés Varga"\rorg, "a, b", "Harl & Finch, Inc."\r',
        "\x1b[32mInés Varga\x1b[0m\tPer.\nHarl & Finch, Inc.\tORG\n",
        "People\nInés Varga\n\nCompanies:\nHarl & Finch, Inc.\n",
    ],
    ids=range(5),
)
def test_a_table_as_people_save_it_changes_nothing(read, table, encoding):
    assert read("names.csv", table.encode(encoding)) == QUERIES


@pytest.mark.parametrize("name", ["names.txt", "names.csv"])
@pytest.mark.parametrize("header", ["", "Name\n"])
def test_a_bare_list_takes_its_type_from_the_option(read, name, header):
    queries = read(name, f'{header}Varga, Ines\n\n"Red" Holt\n"Dahl, Sigrid"\nAda Lorn\n', "Person")
    assert [query.name for query in queries] == ["Varga, Ines", '"Red" Holt', "Dahl, Sigrid", "Ada Lorn"]
    assert {query.type for query in queries} == {"PER"}


def test_every_sheet_with_a_header_is_read(read):
    people = [["Our list"], [], [None, "ID", "Name", "Type"], [None, 7.0, "Ines Varga", "person", "a note"]]
    book = samples.workbook([["Read me first"]], people, [["Name", "Type"], [3663, "company"]])
    assert read("names.xlsx", book) == [Query("7", "Ines Varga", "PER"), Query("Q2", "3663", "ORG")]


def test_tac_queries_keep_their_document_offset_and_ignored_slots(read):
    xml = """<kbpslotfill><query id="SF_1"><enttype>PER</enttype><name> Neda Marrow </name><docid>ZZZ.1</docid>
    <beg>230</beg><end>240</end><nodeid>E1</nodeid><ignore>per:age per:member_of per:employee_of</ignore></query>
    <query id="SF_2"><name>Quillon</name><enttype>ORG</enttype><ignore>org:top_members/employees</ignore></query>
    </kbpslotfill>"""
    ignored = ("per:age", "per:member_of", "per:employee_of", "per:employee_or_member_of")
    assert read("queries.xml", xml) == [
        Query("SF_1", "Neda Marrow", "PER", docid="ZZZ.1", ignore=ignored, offset=230),
        Query("SF_2", "Quillon", "ORG", ignore=("org:top_members_employees",)),
    ]


def test_xml_pulls_in_no_other_file(read, tmp_path):
    (tmp_path / "other.txt").write_text("private")
    xml = f"""<!DOCTYPE q [<!ENTITY e SYSTEM "{tmp_path}/other.txt">]><q><query><name>A &e;</name></query></q>"""
    assert "private" not in read("queries.xml", xml, "org")[0].name


@pytest.mark.parametrize(
    "cell, aliases",
    [
        ("Nessa; Reyl, Ines |I. Varga", ("Nessa", "Reyl, Ines", "I. Varga")),
        ("Nessa, Ines Varga, Jr., I. Varga", ("Nessa", "Ines Varga, Jr.", "I. Varga")),
        ("Reyl, Ines", ("Reyl, Ines",)),
        (["Nessa", "Ines Varga", " "], ("Nessa",)),
        ("n/a", ()),
        (float("nan"), ()),
    ],
)
def test_aliases(cell, aliases):
    assert make_queries([{"name": "Ines Varga", "aliases": cell}], "PER")[0].aliases == aliases


def test_a_missing_id_never_takes_a_given_one():
    assert [q.id for q in make_queries([{"name": "A"}, {"name": "B", "id": "Q1"}], "PER")] == ["Q1_", "Q1"]


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("q.csv", "name,type\nA,PER\n\n ,ORG", "q.csv, line 4: has an empty name"),
        ("q.csv", "name,type\nA,planet", "q.csv, line 2: The type 'planet' is unknown"),
        ("q.csv", "name\nA", "q.csv, line 2: gives no type for 'A'; .* --type"),
        ("q.csv", "id,name,type\n1,A,PER\n1,B,PER", "q.csv, line 3: has the id '1', which line 2 already has"),
        (
            "q.csv",
            "name,type,ignore\nA,PER,per:spose",
            "line 2: There is no slot 'per:spose'. Did you mean 'per:spouse'",
        ),
        ("q.csv", "name,type\nVarga, Ines,PER", "line 2: has more cells than the header"),
        ("q.csv", 'name,type\n"A,PER\nB,PER', "line 2: opens a quotation mark that is not closed"),
        ("q.csv", "who,what\nA,PER", "line 1: has several columns but no header with a column 'name'"),
        ("q.csv", "name,type\n" + "A" * 201 + ",PER", "line 2: has 201 characters in 'name'; the limit is 200"),
        ("q.csv", "name,type\n", "q.csv: holds no queries"),
        ("q.txt", "", "q.txt: holds no queries"),
        ("q.jsonl", '{"name": "A", "type": "PER"}\n{"name": ', "q.jsonl, line 2: is not valid JSON"),
        ("q.xml", "<kbpslotfill>\n<query>\n</kbpslotfill>", "q.xml, line 3: is not well-formed XML"),
        ("q.xlsx", "name,type", "q.xlsx: is not a .xlsx file"),
        ("q.xls", "?", "q.xls: is a .xls file; save the queries as XLSX or CSV"),
    ],
    ids=range(15),
)
def test_a_fault_is_named_with_its_file_and_line(read, name, content, message):
    with pytest.raises(InputError, match=message) as caught:
        read(name, content)
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="q.csv: cannot be read: No such file"):
        read_queries(tmp_path / "q.csv")


def test_a_batch_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "QUERIES", 2)
    with pytest.raises(InputError, match="query 3: is past the limit of 2 queries"):
        make_queries([{"name": "A"}] * 3, "PER")


@pytest.mark.parametrize("header", [[], [["Name"]]])
def test_a_sheet_that_is_not_read_is_named(read, caplog, header):
    book = samples.workbook([*header, ["Ines Varga"]], [["Anders Holt"]])
    assert [query.name for query in read("names.xlsx", book, "person")] == ["Ines Varga"]
    assert caplog.text.count("so it is not read") == 1
