import gzip
import io
import json
import os
import random

import pytest
import samples

from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.formats import limits
from slotfill.formats.corpus import read_corpus
from slotfill.formats.dates import iso_date

STORY = ["Inés Varga runs Harl & Finch, a “small” yard.", "From 1994 she was an engineer; 1 < 2."]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_corpus([path]))

    return read


def reasons(items):
    return [f"{item.source.rpartition('/')[2]}: {item.reason}" for item in items if isinstance(item, Skipped)]


def ids(items):
    return [item.id for item in items if isinstance(item, Document)]


@pytest.mark.parametrize("name", samples.STORY_FILES)
def test_each_format_gives_the_story_and_its_date(tmp_path, name):
    (document,) = read_corpus([samples.story_file(tmp_path, name, STORY)])
    if document.markup:
        assert document.text == samples.sgml([STORY]).decode().strip()
    else:
        assert document.text.split() == " ".join(STORY).split()
    assert document.date == (None if any(kind in name for kind in (".txt", ".zip", ".tar")) else samples.DATE)


@pytest.mark.parametrize("name", samples.STORY_FILES)
def test_a_damaged_file_never_raises_or_vanishes(tmp_path, name):
    path, chance = samples.story_file(tmp_path, name, STORY), random.Random(0)
    sound = path.read_bytes()
    for _ in range(10):
        at = chance.randrange(len(sound))
        path.write_bytes(sound[:at] + chance.choice([b"", chance.randbytes(9) + sound[at + 9 :]]))
        assert list(read_corpus([path]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_keeps_its_line_ends_and_loses_its_byte_order_mark(read, encoding):
    assert read("a.txt", "Inés’s\r\nyard".encode(encoding))[0].text == "Inés’s\r\nyard"
    assert read("a.csv", 'text\r\n"Inés’s\r\nyard"\r\n'.encode(encoding))[0].text == "Inés’s\r\nyard"


def test_a_large_table_is_not_taken_for_another_encoding_where_its_head_cuts_a_character(read):
    for padding in ("", "x"):
        assert read("a.csv", f"text\n{padding}" + "é" * 200_000)[0].text.endswith("éé")


def test_a_folder_is_read_in_order_and_what_is_left_out_is_named(tmp_path):
    for name in ("b/story.txt", "a.txt", "notes", "photo.png", "deck.pptx", ".git/config", "~$lock.docx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("Words.")
    (tmp_path / "empty.txt").touch()
    (tmp_path / "gone.txt").symlink_to("nowhere")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.txt")
    items = list(read_corpus([tmp_path]))
    assert ids(items) == ["a.txt", "b/story.txt", "notes"]
    assert reasons(items) == [
        ".git: is a hidden folder",
        "deck.pptx: is a .pptx file, which is not a corpus format",
        "empty.txt: is empty",
        "gone.txt: cannot be read: No such file or directory",
        "photo.png: is an image; run OCR on it first",
        "pipe.txt: is not a regular file",
        "~$lock.docx: is a hidden file",
    ]


def test_files_of_one_name_in_two_folders_both_stay(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "story.txt").write_text(folder)
    paths = [tmp_path / "a", tmp_path / "b", tmp_path / "a" / "story.txt"]
    assert ids(read_corpus(paths)) == ["story.txt", str(tmp_path / "b" / "story.txt")]


def test_a_missing_path_is_an_error(tmp_path):
    with pytest.raises(InputError, match="nowhere: there is no such file or folder"):
        list(read_corpus([tmp_path, tmp_path / "nowhere"]))


def test_broken_lines_are_named_and_the_rest_are_read(read):
    lines = [b'{"ID": 7, "Text": "A \\ud83d."}', b'{"text": ', b"", b"[1]", b'{"id": 2}', b'{"text": "\xe9"}']
    items = read("a.jsonl", b"\r\n".join([*lines, b'{"text": ["B."]}', b"[" * 100_000, b'{"contents": "C."}']))
    assert [items[0], items[-1]] == [Document("7", "A \ufffd."), Document("a.jsonl#8", "C.")]
    assert reasons(items) == [
        "a.jsonl, line 2: is not valid JSON (Expecting value at column 9)",
        "a.jsonl, line 4: is not a JSON object",
        "a.jsonl, line 5: has no 'text' or 'contents'",
        "a.jsonl, line 6: is not UTF-8 text; save the file as UTF-8",
        "a.jsonl, line 7: has a 'text' that is not text",
        "a.jsonl, line 8: is nested too deeply, or holds too long a number",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("value", [{"id": "a", "text": "A."}, [{"id": "a", "text": "A."}]])
def test_indented_json_is_read(read, value, newline):
    assert read("a.json", json.dumps(value, indent=2).replace("\n", newline)) == [Document("a", "A.")]


def test_a_table_may_have_a_title_semicolons_and_empty_rows(read):
    items = read("a.csv", 'Clippings, May;;\n\n ID ;TEXT;Title\n1;"A; b\nc.";T\n;;\n2;D, e.;\n')
    assert items == [Document("1", "A; b\nc.", title="T"), Document("2", "D, e.")]


def test_a_tab_separated_text_keeps_its_quotation_marks(read):
    items = read("a.tsv", 'id\ttext\n1\t"We won," she said.\n2\t"She said ""no""."\n3\t"Open\n4\tShe said "so".\n')
    assert [item.text for item in items] == ['"We won," she said.', 'She said "no".', '"Open', 'She said "so".']


def test_faults_in_a_table_are_named(read):
    items = read("a.csv", 'id,text\n1,A, b.\n2,C.\n3,"Open\n4,D.\n')
    assert ids(items) == ["2", "4"]
    assert "line 2: has more cells than the header" in reasons(items)[0]
    assert reasons(items)[1] == "a.csv, line 4: opens a quotation mark that is not closed"
    assert "too many quotation marks" in reasons(read("c.csv", "id,text\n" + 'a","b\n' * 5000))[-1]
    assert reasons(read("b.csv", "name,type\nA,PER\n")) == ["b.csv: has no header with a column 'text'"]


@pytest.mark.parametrize(
    "written",
    ["2019-11-18T23:00:00-05:00", "20191118", "2019/11/18", "18 Nov 2019", "11/18/2019", "18.11.2019", 1574035200000],
)
def test_a_date_is_read_however_it_is_spelt(written):
    assert iso_date(written) == "2019-11-18"


@pytest.mark.parametrize(
    "written", ["01/02/2024", "2019", "2019-11", "201911", "March 2019", "2019-13-45", "soon", "11/12/13"]
)
def test_a_date_is_never_guessed(read, caplog, written):
    assert read("a.csv", f"text,date\nA.,{written}\n")[0].date is None
    assert f"a.csv, line 2: {written!r} does not settle one day" in caplog.text


def test_sgml_documents_stay_raw_in_each_layout(read):
    raws = [
        '<DOC id="ZZZ_ENG_20090312.0001" type="story" >\r\n<HEADLINE>\r\nHarl &amp; Finch\r\n</HEADLINE> A & b </DOC>',
        '<DOC>\n<DOCID> eng-NG-00-1 </DOCID>\n<DOCTYPE SOURCE="usenet"> USENET </DOCTYPE>\n'
        '<DATETIME> 2009-03-13T08:15:00 </DATETIME><QUOTE PREVIOUSPOST="\nSo."></DOC>',
        '<doc id="bolt-eng-DF-1"><post author="kit" datetime="2009-03-14T08:15:00" id="p1">Hello</post></doc>',
    ]
    assert read("zzz_eng.0001", "\n".join(raws[:2]) + raws[2]) == [
        Document("ZZZ_ENG_20090312.0001", raws[0], "2009-03-12", "Harl & Finch", markup=True),
        Document("eng-NG-00-1", raws[1], "2009-03-13", markup=True, newsgroup=True),
        Document("bolt-eng-DF-1", raws[2], "2009-03-14", markup=True),
    ]


def test_an_unclosed_sgml_document_does_not_swallow_the_next(read):
    items = read("a.sgml", '<DOC id="a">A\n<DOC id="b">B</DOC>\n<DOC id="c">C')
    assert ids(items) == ["b"]
    assert reasons(items) == [f"a.sgml, line {line}: opens a <DOC> that is never closed" for line in (1, 3)]


BODY = "<h1>New chief</h1><p>Ines <b>Var</b>ga runs\n<a href=x>Norvik</a>.<br>She is 58.<br> <br>She sails.</p>"
MENU = "<ul><li><a href=/>Home</a></li><li><a href=/n>Sport</a></li></ul>"


@pytest.mark.parametrize(
    "page",
    [
        BODY,
        f"<header>The Daily</header><main><article>{BODY}<div class=share-bar>Share</div></article></main>",
        f"<div>{MENU}</div><div>{BODY}</div><div id=footer>Copyright</div><style>p {{}}</style><!-- old -->",
        f"<body class=has-sidebar><form>{BODY}</form><p hidden>Spy</p><p style='display: none'>Spy</p></body>",
        f"<html><body></body></html>{BODY}",
        f"<?xml version='1.0' encoding='utf-8'?><html><body>{'<font>' * 500}{BODY}",
    ],
    ids=range(6),
)
def test_a_page_gives_its_article_alone(read, page):
    assert read("a.html", page)[0].text == "New chief\n\nInes Varga runs Norvik.\nShe is 58.\n\nShe sails."


def test_a_page_keeps_lists_tables_and_every_article(read):
    page = f"<article>{MENU}<table><tr><th>Born<td>1961</table></article><article><pre>A\nb\n\nC</pre></article>"
    assert read("a.html", page)[0].text == "Home\n\nSport\n\nBorn 1961\n\nA\nb\n\nC"


@pytest.mark.parametrize(
    "markup, date",
    [
        ('<script type="application/ld+json">{"datePublished": "2019-11-18"}</script>', "2019-11-18"),
        ('<p>Published <time datetime="2019-11-18">Monday</time></p>', "2019-11-18"),
        ('<p>Born <time datetime="1961-03-04">4 March 1961</time> in Szeged, she sails.</p>', None),
    ],
)
def test_a_page_is_dated_by_its_publication(read, markup, date):
    assert read("a.html", markup + BODY)[0].date == date


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    assert read("a.html", '<meta charset="iso-8859-2"><p>Łódź'.encode("iso-8859-2"))[0].text == "Łódź"


def test_a_page_too_deep_to_read_whole_is_named(read):
    assert "cannot be read to its end" in reasons(read("a.html", "<p>A." + "<div>" * 5000 + "B."))[0]


def test_scanned_pages_are_named(read):
    from reportlab.pdfgen.canvas import Canvas

    def pdf(*pages):
        content = io.BytesIO()
        canvas = Canvas(content)
        for lines in pages:
            canvas.rect(10, 10, 99, 99, fill=True)
            for number, line in enumerate(lines):
                canvas.drawString(72, 700 - 14 * number, line)
            canvas.showPage()
        canvas.save()
        return content.getvalue()

    assert reasons(read("a.pdf", pdf([]))) == ["a.pdf: has no text layer (a scan?); run OCR on it first"]
    document, page = read("b.pdf", pdf(["A ship-", "builder, Anne-", "Marie, runs"], [], ["the shipbuilder."]))
    assert document.text.split() == ["A", "shipbuilder,", "Anne-Marie,", "runs", "the", "shipbuilder."]
    assert page.source.endswith("b.pdf, page 2")


def test_a_word_file_is_read_with_its_changes_accepted_and_its_tables(read):
    from docx import Document as Word
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    word = Word()
    paragraph = word.add_paragraph("She is a ")._element
    paragraph.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>spy</w:delText></w:r></w:del>"))
    paragraph.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>chemist.</w:t></w:r></w:ins>"))
    word.add_table(1, 1).cell(0, 0).text = "Born\t1961"
    assert read("a.docx", samples.saved(word))[0].text == "She is a chemist.\n\nBorn\t1961"


def test_a_message_is_read_once_with_its_attachments(read):
    mail = samples.message("> Inés\n> sails.", charset="iso-8859-1")
    mail.add_alternative("<p>Inés sails.</p>", subtype="html")
    mail.add_attachment(samples.pdf(["She rows."]), "application", "pdf", filename="cv.pdf")
    mail.add_attachment(b"GIF89a", "image", "gif", filename="logo.gif")
    items = read("a.mbox", b"From kit Mon Nov 18 23:30:00 2019\n" + bytes(mail))
    assert [(item.id, item.text) for item in items[:2]] == [
        ("a.mbox#1", "Inés\nsails.\n"),
        ("a.mbox#1/cv.pdf", "She rows."),
    ]
    assert reasons(items) == ["logo.gif: is an image; run OCR on it first"]


def test_stray_spaces_in_a_message_change_nothing(read):
    padded = bytes(samples.message("Inés sails.", cte="quoted-printable")).replace(b"printable", b"printable  ")
    assert read("a.eml", padded)[0].text == "Inés sails.\n"


def test_a_stray_null_is_text_but_binary_is_not(read):
    assert read("a.txt", "Ines Varga sails.\0")[0].text == "Ines Varga sails.\0"
    for content in ("Ines Varga sails.".encode("utf-16-le"), random.Random(0).randbytes(5000)):
        assert reasons(read("a.txt", content)) == ["a.txt: is not UTF-8 text; save the file as UTF-8"]


def test_a_forwarded_message_is_a_document_with_its_own_date(read):
    old = samples.message("<p>She rows.</p>", "html")
    old.replace_header("Date", "Tue, 5 Jan 2010 10:00:00 +0000")
    mail = samples.message("See below.")
    mail.add_attachment(old)
    assert [(d.text.strip(), d.date) for d in read("a.eml", bytes(mail))] == [
        ("See below.", samples.DATE),
        ("She rows.", "2010-01-05"),
    ]


def test_an_archive_goes_on_past_a_bad_member(read):
    items = read("a.zip", samples.zipped({"bad.pdf": b"?", "in/b.txt.gz": gzip.compress(b"B."), "../c.txt": b"C."}))
    assert ids(items) == ["a.zip/in/b.txt.gz", "a.zip/../c.txt"]
    assert reasons(items)[0].startswith("bad.pdf: cannot be read")


def test_a_cut_archive_gives_what_it_has_and_says_so(read):
    packed = gzip.compress(samples.json_lines({"text": f"Story {n}."} for n in range(5000)))
    items = read("a.jsonl.gz", packed[: len(packed) // 2])
    assert len(ids(items)) > 1000
    assert "a.jsonl.gz: cannot be read: Compressed file ended" in reasons(items)[0]


@pytest.mark.parametrize(
    "name, pack",
    [
        ("a.txt.gz", gzip.compress),
        ("a.zip", lambda data: samples.zipped({"a.txt": data, "b.txt": data})),
        ("a.tgz", lambda data: samples.tarred({"a.txt": data, "b.txt": data})),
        ("a.docx", lambda data: samples.zipped({"word/document.xml": data})),
    ],
)
def test_a_file_that_unpacks_too_far_is_refused(read, monkeypatch, name, pack):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    (reason,) = reasons(read(name, pack(b"a" * 3 * limits.MB)))
    assert reason.startswith(f"{name}: unpacks to more than")


def test_archives_nest_only_so_deep(read):
    data = samples.zipped({"a.txt": b"A."})
    for _ in range(limits.NESTING):
        data = samples.zipped({"a.zip": data})
    assert "lies within more than 4 archives" in reasons(read("a.zip", data))[0]


@pytest.mark.parametrize("name", ["stories.jsonl", "stories.sgml", "stories.mbox", "stories.zip"])
def test_an_over_long_document_is_named_and_the_next_is_read(read, monkeypatch, name):
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 500)
    long, short = read(name, samples.MANY_STORIES[name]([["word " * 300], ["Short."]]))
    assert "longer than the limit of 500 characters" in long.reason
    assert "Short." in short.text


def test_an_odd_id_date_or_title_does_not_cost_a_row_its_text(read):
    row = {"id": {"$oid": "5f"}, "title": {"rendered": "A"}, "published": True, "text": "A."}
    assert read("a.jsonl", json.dumps(row)) == [Document("a.jsonl#1", "A.")]
