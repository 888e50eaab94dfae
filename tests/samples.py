"""Writes a story or a list of names in each input format, for the tests and for benchmarks/readers.py."""

import bz2
import csv
import gzip
import html
import io
import json
import lzma
import re
import tarfile
import textwrap
import zipfile
from datetime import datetime
from email.message import EmailMessage

DATE = "2019-11-18"


def text(paragraphs):
    return "\n\n".join(paragraphs).encode()


def wrapped(paragraphs, width=60):
    return [textwrap.fill(paragraph, width, break_on_hyphens=False, break_long_words=False) for paragraph in paragraphs]


def markdown(paragraphs):
    escaped = [re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", paragraph) for paragraph in paragraphs]
    styled = [re.sub(r"^(\w+) (\w+)", r"**\1** [\2](https://example.org)", paragraph) for paragraph in escaped]
    return text([f"---\ntitle: News\ndate: {DATE}\n---", *styled])


def tagged(paragraphs, tag="p"):
    return "".join(f"<{tag}>\n{html.escape(paragraph, quote=False)}\n</{tag}>\n" for paragraph in paragraphs)


def page(paragraphs):
    return f"""<!doctype html><html><head><meta charset="utf-8"><title>News</title>
    <meta property="article:published_time" content="{DATE}T08:00:00+01:00">
    <script>let rumour = "Ines Varga is a spy.";</script></head>
    <body><nav><a href="/">Home</a></nav><article>{tagged(paragraphs)}</article>
    <aside>Ines Varga is a pirate.</aside><footer>All rights reserved.</footer></body></html>""".encode()


def pdf(paragraphs):
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    content, style = io.BytesIO(), ParagraphStyle("body", spaceAfter=10)
    SimpleDocTemplate(content, invariant=True).build([Paragraph(html.escape(p), style) for p in paragraphs])
    return content.getvalue().replace(b"D:20000101", f"D:{DATE.replace('-', '')}".encode())


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def docx(paragraphs):
    from docx import Document

    document = Document()
    document.core_properties.created = datetime.fromisoformat(DATE)
    end = document.add_paragraph()
    for paragraph in paragraphs:
        end.insert_paragraph_before(paragraph.replace("\r\n", "\n"))  # python-docx makes a break of each
    return saved(document)


def message(body, subtype="plain", **encoding):
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = "News", "kit@example.org", "Mon, 18 Nov 2019 23:30:00 -0500"
    mail.set_content(body, subtype=subtype, **encoding)
    return mail


def mbox(stories):
    bodies = (re.sub(r"(?m)^From ", ">From ", text(story).decode()) for story in stories)
    return b"".join(b"From kit Mon Nov 18 23:30:00 2019\n" + bytes(message(body)) + b"\n" for body in bodies)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def delimited(rows, delimiter=","):
    content = io.StringIO()
    writer = csv.DictWriter(content, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return content.getvalue().encode()


def story_rows(stories, column="text"):
    return [{"id": f"d{n}", "date": DATE, column: text(story).decode()} for n, story in enumerate(stories)]


def sgml(stories):
    return "".join(
        f'<DOC id="ZZZ_ENG_20191118.{n:04}" type="story" >\n<TEXT>\n{tagged(wrapped(story), "P")}</TEXT>\n</DOC>\n'
        for n, story in enumerate(stories)
    ).encode()


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def as_files(stories):
    return {f"{n}.txt": text(story) for n, story in enumerate(stories)}


def workbook(*sheets):
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return saved(book)


def tac_queries(rows):
    queries = "".join(
        f'<query id="{row["id"]}"><name>{html.escape(row["name"])}</name><enttype>{row["type"]}</enttype></query>\n'
        for row in rows
    )
    return f"<?xml version='1.0' encoding='UTF-8'?>\n<kbpslotfill>\n{queries}</kbpslotfill>\n".encode()


# File names, each with what makes its bytes: from a story's paragraphs, from many stories, or from rows of queries.
ONE_STORY = {
    "story.txt": text,
    "windows.txt": lambda story: text(wrapped(story)).decode().replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.txt": lambda story: text(story).decode().encode("utf-16"),
    "story.txt.xz": lambda story: lzma.compress(text(story), preset=0),
    "story.md": markdown,
    "story.html": page,
    "story.pdf": pdf,
    "story.docx": docx,
    "story.eml": lambda story: bytes(message(text(story).decode(), cte="quoted-printable")),
    "html.eml": lambda story: bytes(message(tagged(story), "html", cte="base64")),
}
MANY_STORIES = {
    "stories.jsonl": lambda stories: json_lines(story_rows(stories)),
    "stories.jsonl.gz": lambda stories: gzip.compress(json_lines(story_rows(stories, "contents")), 1),
    "stories.csv": lambda stories: delimited(story_rows(stories)),
    "stories.tsv": lambda stories: delimited(story_rows(stories), "\t"),
    "stories.sgml": sgml,
    "zzz_eng_201911.bz2": lambda stories: bz2.compress(sgml(stories), 1),
    "stories.mbox": mbox,
    "stories.zip": lambda stories: zipped(as_files(stories)),
    "stories.tar.gz": lambda stories: tarred(as_files(stories)),
}
NAMES = {
    "names.jsonl": json_lines,
    "names.csv": delimited,
    "names.tsv": lambda rows: delimited(rows, "\t"),
    "names.xlsx": lambda rows: workbook([list(rows[0]), *(list(row.values()) for row in rows)]),
    "names.xml": tac_queries,
}
STORY_FILES = [*ONE_STORY, *MANY_STORIES]


def story_file(folder, name, paragraphs):
    path = folder / name
    path.write_bytes(ONE_STORY[name](paragraphs) if name in ONE_STORY else MANY_STORIES[name]([paragraphs]))
    return path
