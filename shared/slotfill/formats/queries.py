"""Queries from tables, JSON Lines, TAC's XML and bare lists of names."""

import io
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from slotfill.core.errors import InputError
from slotfill.core.names import GENERATIONS, LEGAL_FORMS, fold, name_words
from slotfill.core.records import EntityType, Query
from slotfill.core.slots import SLOTS, known_slot
from slotfill.formats import limits, rowfiles
from slotfill.formats.rowfiles import Cells, Columns, Row, cell_text
from slotfill.formats.sources import Source, Unreadable, required_file, tidy, well_formed

log = logging.getLogger(__name__)

COLUMNS = Columns(
    "name",
    name="fullname entityname entity names personname companyname organisationname organizationname",
    type="enttype entitytype kind",
    id="queryid",
    aliases="alias aka alsoknownas",
    docid="documentid",
    context="",
    ignore="",
    offset="beg",
)
_TYPE_WORDS: dict[EntityType, str] = {
    "PER": "per person persons people individual human",
    "ORG": """org organisation organization organisations organizations company companies corporation firm business
        institution agency""",
}
_TYPES = {word: kind for kind, words in _TYPE_WORDS.items() for word in words.split()}
_IGNORABLE = [*SLOTS, *(name for slot in SLOTS.values() for name in slot.tac2012)]
_ALIAS_COMMA = re.compile(rf",(?!\s*(?:{'|'.join(GENERATIONS | LEGAL_FORMS)})\.?\s*(?:,|$))", re.I)
_NO_ALIAS = {(), ("n", "a"), ("none",), ("null",)}  # what people put in an empty cell
_NO_HEADER = "has several columns but no header with a column 'name'; add one above it"
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b\u200e\u200f\ufeff\x00-\x08\x0e-\x1b\x7f]")


def _type_of(written: str) -> EntityType | None:
    return _TYPES.get(fold(written[:50]).strip(' .:"\r\n\t'))


def entity_type(written: str) -> EntityType:
    """The type that someone means by "person", "Organisation" or "company"."""
    if kind := _type_of(written):
        return kind
    raise InputError(f"The type {written[:40]!r} is unknown. Write 'person' or 'organisation'.")


def read_queries(path: Path, default_type: str | None = None) -> list[Query]:
    with required_file(Path(path)) as source:
        queries = _queries(_rows(source), default_type, f"{path}, ")
        if not queries:
            raise Unreadable("holds no queries")
        return queries


def make_queries(rows: Iterable[Mapping[str, Any]], default_type: str | None = None) -> list[Query]:
    """Queries from mappings with a query file's columns."""
    return _queries((Row(f"query {n}", COLUMNS.pick(row)) for n, row in enumerate(rows, 1)), default_type, "")


def _queries(rows: Iterable[Row], default_type: str | None, file: str) -> list[Query]:
    default = entity_type(default_type) if default_type else None
    queries: list[Query] = []
    places: dict[str, str] = {}
    for row in rows:
        try:
            if row.fault:
                raise Unreadable(row.fault)
            if len(queries) == limits.QUERIES:
                raise Unreadable(f"is past the limit of {limits.QUERIES:,} queries in a batch")
            query = _query(row.fields, default)
            if query.id in places:
                raise Unreadable(f"has the id {query.id!r}, which {places[query.id]} already has")
        except (Unreadable, InputError) as fault:
            raise InputError(f"{file}{row.place}: {fault}") from None
        if query.id:
            places[query.id] = row.place
        queries.append(query)
    return [query if query.id else replace(query, id=_free_id(n, places)) for n, query in enumerate(queries, 1)]


def _free_id(number: int, taken: Mapping[str, str]) -> str:
    key = f"Q{number}"
    while key in taken:
        key += "_"
    return key


def _query(fields: Mapping[str, Any], default: EntityType | None) -> Query:
    name, written = _text(fields.get("name"), "name"), _text(fields.get("type"), "type")
    if not any(map(str.isalnum, name)):
        raise Unreadable(f"has the name {name!r}, without a letter or digit" if name else "has an empty name")
    kind = entity_type(written) if written else default
    if not kind:
        raise Unreadable(f"gives no type for {name!r}; add a 'type' column, or pass --type person or --type org")
    docid = well_formed(cell_text(fields.get("docid"), "docid")).strip()
    offset = _text(fields.get("offset"), "offset") if docid else ""
    if offset and not offset.removeprefix("-").isdecimal():
        raise Unreadable(f"has the offset {offset!r}, which is not a whole number")
    return Query(
        _text(fields.get("id"), "id"),
        name,
        kind,
        _aliases(fields.get("aliases"), name),
        docid[: limits.ID_CHARACTERS + 1] or None,
        _text(fields.get("context"), "context", limits.ID_CHARACTERS) or None,
        _ignored(fields.get("ignore")),
        int(offset) if offset.isdecimal() else None,
    )


def _text(value: Any, column: str, limit: int = limits.NAME_CHARACTERS) -> str:
    text = tidy(_INVISIBLE.sub("", well_formed(cell_text(value, column))))
    if len(text) > limit:
        raise Unreadable(f"has {len(text):,} characters in {column!r}; the limit is {limit:,}")
    return text


def _items(value: Any, column: str, split: Callable[[str], list[str]]) -> list[str]:
    """The items of a list, or of a cell that holds one."""
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        value = split(cell_text(value, column))
    return list(dict.fromkeys(filter(None, (_text(item, column) for item in value))))


def _aliases(value: Any, name: str) -> tuple[str, ...]:
    def split(cell: str) -> list[str]:
        """Commas part aliases only where nothing else does, and never in "Varga, Ines" or "Norvik, Inc."."""
        parts = re.split(r"[;|\n]", cell)
        inverted = cell.count(",") == 1 and name_words(cell.partition(",")[2]) == name_words(name)[:-1]
        return parts if len(parts) > 1 or inverted else _ALIAS_COMMA.split(cell)

    aliases = _items(value, "aliases", split)
    if len(aliases) > limits.ALIASES:
        raise Unreadable(f"has more than the limit of {limits.ALIASES} aliases")
    return tuple(alias for alias in aliases if alias != name and name_words(alias) not in _NO_ALIAS)


def _ignored(value: Any) -> tuple[str, ...]:
    """The slots to leave out. 2012's two names for one slot each leave out their own lines, and together the slot."""
    names = [
        known_slot(name.replace("/", "_"), _IGNORABLE) for name in _items(value, "ignore", re.compile(r"[\s,;|]").split)
    ]
    merged = [slot.name for slot in SLOTS.values() if slot.tac2012 and set(slot.tac2012) <= set(names)]
    return tuple(dict.fromkeys(names + merged))


def _rows(source: Source) -> Iterator[Row]:
    opening = source.head().removeprefix(b"\xef\xbb\xbf").lstrip()
    if source.suffix in (".xlsx", ".xlsm"):
        return _workbook_rows(source)
    if source.suffix in (".xls", ".ods", ".numbers", ".docx", ".pdf", ".gz", ".zip"):
        raise Unreadable(f"is a {source.suffix} file; save the queries as XLSX or CSV")
    if source.suffix == ".xml" or opening.startswith((b"<?xml", b"<kbpslotfill")):
        return _xml_rows(source)
    if source.suffix in (".jsonl", ".ndjson", ".json") or opening.startswith(b'{"'):
        return rowfiles.json_rows(source, COLUMNS)
    return _text_rows(source)


def _text_rows(source: Source) -> Iterator[Row]:
    lines = io.StringIO(source.text(limits.WHOLE_FILE_BYTES), newline="").readlines()
    if delimiter := rowfiles.header_delimiter(lines[: rowfiles.HEADER_WITHIN], COLUMNS):
        return rowfiles.table_rows(rowfiles.split_lines(lines, delimiter, padded=True), COLUMNS)
    first = next((line for line in lines if line.strip()), "")
    for delimiter in rowfiles.DELIMITERS:
        if delimiter in first and _type_of(first.rpartition(delimiter)[2]):
            return _bare_rows(list(rowfiles.split_lines(lines, delimiter, padded=True)))
    # In a list of names a comma is part of the name, unless every line has one, as in a table.
    table = list(rowfiles.split_lines(lines, rowfiles.WHOLE_LINE, padded=True))
    filled = [line for line in lines if line.strip() and not line.startswith('"')]
    separators = "\t;," if source.suffix in (".csv", ".tsv") else "\t"
    if len(filled) == len(table) > 1 and any(all(mark in line for line in filled) for mark in separators):
        raise Unreadable(_NO_HEADER, table[0][0])
    return _bare_rows(table)


def _bare_rows(table: Sequence[Cells]) -> Iterator[Row]:
    """Names without a header, each perhaps with its type. A line such as "People" gives the type of those below."""
    kind = None
    for place, cells in table:
        if not cells:
            raise Unreadable(rowfiles.UNCLOSED, place)
        name, *rest = (text for cell in cells if (text := cell_text(cell, "name").strip()))
        if len(rest) > 1 or (rest and not _type_of(rest[0])):
            raise Unreadable(_NO_HEADER, place)
        if not rest and _type_of(name):
            kind = name
        else:
            yield Row(place, {"name": name, "type": rest[0] if rest else kind})


def _workbook_rows(source: Source) -> Iterator[Row]:
    """The rows of every visible sheet that has a header, or else the first sheet as a bare list."""
    import warnings

    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it would not save
        book = load_workbook(source.office_file(), read_only=True, data_only=True)
        sheets = {s.title: table for s in book if s.sheet_state == "visible" and (table := list(_sheet_cells(s)))}
    headed = [title for title, table in sheets.items() if _has_header(table)]
    for title in (title for title in sheets if title not in (headed or list(sheets)[:1])):
        log.warning("%s: the sheet %r has no header with a column 'name', so it is not read.", source.label, title)
    for table in map(sheets.__getitem__, headed):
        width = max(len(cells) for _, cells in table)  # a note beside the table is no fault here
        padded = [(place, [*cells, *[""] * (width - len(cells))]) for place, cells in table]
        yield from rowfiles.table_rows(padded, COLUMNS)
    if sheets and not headed:
        yield from _bare_rows(next(iter(sheets.values())))


def _has_header(table: Sequence[Cells]) -> bool:
    return any(COLUMNS.positions(cells) for _, cells in table[: rowfiles.HEADER_WITHIN])


def _sheet_cells(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else value for value in values[:200]]
        if any(str(cell).strip() for cell in cells):
            yield f"sheet {sheet.title!r}, row {number}", cells


def _xml_rows(source: Source) -> Iterator[Row]:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(source.whole().lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"is not well-formed XML ({error.msg})", f"line {error.lineno}") from error
    for query in root.iter("{*}query", "{*}QUERY"):
        fields = {etree.QName(child).localname: "".join(child.itertext()) for child in query.iterchildren("{*}*")}
        yield Row(f"line {query.sourceline}", COLUMNS.pick({**query.attrib, **fields}))
