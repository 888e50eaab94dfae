"""How documents lie in the index."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from slotfill.core.errors import SetupError
from slotfill.core.records import Document

FORMAT = "1"

KEY = "key"  # the id: a term to find the document by, and a doc value to list hits by
TERMS = "terms"
DATE = "date"
SOURCE = "source"  # the file that a cached corpus read it from
STORED = "document"

_COMMIT_MARK = b"\x3f\xd7\x6c\x17\x08segments"


def escape(text: str) -> str:
    """As ASCII, since the way into Java drops a leading byte-order mark and refuses a lone surrogate."""
    return text.encode("unicode_escape").decode()


def unescape(text: str) -> str:
    return text.encode().decode("unicode_escape") if "\\" in text else text


def pack(document: Document) -> bytes:
    header = json.dumps([document.date, document.title, document.markup, document.newsgroup])
    return f"{header}\n{document.text}".encode(errors="surrogatepass")


def unpack(key: str, stored: bytes) -> Document:
    header, _, text = stored.decode(errors="surrogatepass").partition("\n")
    return Document(key, text, *json.loads(header))


def is_lucene_index(folder: Path) -> bool:
    """Whether it holds a commit, which Lucene opens with a fixed mark."""
    for commit in filter(Path.is_file, folder.glob("segments_*")):
        with suppress(FileNotFoundError), commit.open("rb") as file:  # a writer may just have replaced it
            if file.read(len(_COMMIT_MARK)) == _COMMIT_MARK:
                return True
    return False


def check_format(index: Path, commit_data: Any) -> None:
    found = commit_data.get("slotfill")
    if found is None:
        raise SetupError(f"{index}: slotfill did not make this index. Give an Anserini index as a corpus instead.")
    if found != FORMAT:
        raise SetupError(
            f"{index}: the index has format {found}, not {FORMAT}. Index the corpus again in a new folder."
        )
