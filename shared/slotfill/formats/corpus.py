"""Documents from files and folders. What cannot be read comes out as `Skipped`, with its name and the reason."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from slotfill.core.errors import InputError
from slotfill.core.records import Document, Skipped
from slotfill.formats import archives, limits, mail, office, pages, sgml, tabular
from slotfill.formats.archives import Allowance, Opener, TooMuch
from slotfill.formats.sources import Source, Unreadable, open_file, reason_for, well_formed

# A reader may also hand back a file that it found inside its own, to be read in turn.
Reader = Callable[[Source], Iterable[Document | Skipped | archives.Member]]


def _read_text(source: Source) -> Iterator[Document]:
    yield Document(source.name, source.text())


_READERS: dict[str, Reader] = {
    suffix: reader
    for suffixes, reader in [
        (".txt .text", _read_text),
        (".md .markdown", pages.read_markdown),
        (".html .htm .xhtml", pages.read_html),
        (".pdf", office.read_pdf),
        (".docx", office.read_docx),
        (".eml", mail.read_eml),
        (".mbox .mbx", mail.read_mbox),
        (".jsonl .ndjson .json", tabular.read_json),
        (".csv .tsv .tab", tabular.read_delimited),
    ]
    for suffix in suffixes.split()
}
_ARCHIVES = {".zip": archives.zip_members, ".tar": archives.tar_members}
_IMAGES = {".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".svg"}


@dataclass(frozen=True, slots=True)
class CorpusFile:
    path: Path
    name: str  # its path within the folder that was given: the id of its document, or the stem of their ids


def read_corpus(paths: Iterable[Path]) -> Iterator[Document | Skipped]:
    for file in corpus_files(paths):
        yield from read_file(file)


def corpus_files(paths: Iterable[Path]) -> Iterator[CorpusFile]:
    """Every file under `paths`, once and in a fixed order. One whose name is taken goes by its whole path.

    A hidden or unlistable folder, or a broken link, comes as one entry, for `read_file` to report.
    """
    roots = [Path(path) for path in paths]
    for root in roots:
        if not os.path.exists(root):  # noqa: PTH110  (Path.exists raises on a name that is too long)
            raise InputError(f"{root}: there is no such file or folder.")
    seen: set[str] = set()
    names: set[str] = set()
    for root in roots:
        for path in _walk(root, seen):
            name = root.name if path == root else path.relative_to(root).as_posix()
            name = well_formed(path.as_posix() if name in names else name)
            while name in names:
                name = f"./{name}"
            names.add(name)
            yield CorpusFile(path, name)


def _walk(path: Path, seen: set[str], given: bool = True) -> Iterator[Path]:
    real = os.path.realpath(path)
    if real in seen:
        return
    if _hidden(path.name) and not given:
        yield path
        return
    seen.add(real)
    try:
        children = sorted(path.iterdir())
    except OSError:
        yield path
        return
    for child in children:
        yield from _walk(child, seen, given=False)


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


def read_file(file: CorpusFile) -> Iterator[Document | Skipped]:
    label = well_formed(str(file.path))
    try:
        size = file.path.stat().st_size
        if not file.path.is_file():
            if file.path.is_dir() and not _hidden(file.path.name):
                next(file.path.iterdir(), None)  # raises the reason
            raise Unreadable("is a hidden folder" if file.path.is_dir() else "is not a regular file")
        with open_file(file.path) as stream:
            yield from _read(Source(file.name, label, stream), file.name, Allowance(size), 0)
    except Exception as error:
        yield _skipped(label, error)


def _read(source: Source, filename: str, allowance: Allowance, depth: int) -> Iterator[Document | Skipped]:
    """The documents of a source, read as what `filename` says it is."""
    file = PurePath(filename)
    suffix = file.suffix.lower()
    if depth > limits.NESTING:
        raise Unreadable(f"lies within more than {limits.NESTING} archives or attachments")
    if _hidden(file.name):
        raise Unreadable("is a hidden file")
    if not source.head():
        raise Unreadable("is empty")
    if decompress := archives.DECOMPRESSORS.get(".gz" if suffix == ".tgz" else suffix):
        with decompress(source.stream) as stream:
            inner = f"{file.stem}.tar" if suffix == ".tgz" else file.stem
            yield from _read(replace(source, stream=allowance.meter(stream)), inner, allowance, depth + 1)
        return
    reader: Reader = partial(_ARCHIVES[suffix], allowance=allowance) if suffix in _ARCHIVES else _reader(source, suffix)
    empty = True
    for item in reader(source):
        empty = False
        if isinstance(item, tuple):
            yield from _read_member(source, *item, allowance, depth + 1)
        else:
            yield _checked(item, source) if isinstance(item, Document) else item
    if empty:
        raise Unreadable("holds no documents")


def _read_member(
    outer: Source, name: str, opener: Opener, allowance: Allowance, depth: int
) -> Iterator[Document | Skipped]:
    name = well_formed(name)
    joint = "" if name.startswith("#") else "/"  # a message of a mailbox goes by its number
    label = outer.label + joint + name
    try:
        with opener() as stream:
            yield from _read(Source(outer.name + joint + name, label, allowance.meter(stream)), name, allowance, depth)
    except TooMuch:
        raise
    except Exception as error:
        yield _skipped(label, error)


def _reader(source: Source, suffix: str) -> Reader:
    if sgml.is_sgml(source):
        return sgml.read_sgml
    if suffix in _READERS:
        return _READERS[suffix]
    if suffix in _IMAGES:
        raise Unreadable("is an image; run OCR on it first")
    if mail.is_mbox(source):
        return mail.read_mbox
    if not (suffix[1:].isalnum() and suffix[1:2].isalpha()):  # no extension, as in "notes" or "Dr. Varga"
        return _read_text
    raise Unreadable(f"is a {suffix} file, which is not a corpus format")


def _checked(document: Document, source: Source) -> Document | Skipped:
    if len(document.id) > limits.ID_CHARACTERS:
        return Skipped(source.label, f"has an id longer than the limit of {limits.ID_CHARACTERS:,} characters")
    key = well_formed(document.id)
    label = source.at("" if key == source.name else f"document {key!r}")
    if len(document.text) > limits.DOCUMENT_CHARACTERS:
        return Skipped(label, limits.too_long())
    if not document.text or document.text.isspace():
        return Skipped(label, "has no text")
    title = document.title and well_formed(document.title)
    return Document(key, well_formed(document.text), document.date, title, document.markup, document.newsgroup)


def _skipped(label: str, error: Exception) -> Skipped:
    if isinstance(error, Unreadable) and error.place:
        return Skipped(f"{label}, from {error.place} on", str(error))
    return Skipped(label, reason_for(error))
