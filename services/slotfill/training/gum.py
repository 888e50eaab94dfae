"""Reads the GUM treebank, from its archive or its folder."""

import re
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from slotfill.core.errors import InputError
from slotfill.core.passages import Sentence
from slotfill.core.trees import Tree, read_trees


@dataclass(frozen=True, slots=True)
class Parsed:
    sentence: Sentence
    tree: Tree  # without function labels: NP, not NP-SBJ


def read_gum(path: Path, *splits: str) -> list[Parsed]:
    """The sentences of the documents that GUM's `splits.md` lists under these headings."""
    files, parsed = _files(path), []
    for name in _names(files, splits):
        trees = list(read_trees(files[f"const/{name}.ptb"], f"{path}: const/{name}.ptb"))
        texts = re.findall(r"^# text = (.*)", files.get(f"dep/{name}.conllu", ""), re.M)
        if len(texts) != len(trees):
            raise InputError(f"{path}: {name} has {len(trees)} trees in const/ but {len(texts)} sentences in dep/.")
        parsed += [Parsed(_sentence(tree.words, text), _plain(tree)) for tree, text in zip(trees, texts)]
    if not parsed:
        raise InputError(f"{path}: no {' or '.join(splits)} documents. GUM has splits.md, const/ and dep/.")
    return parsed


def read_dependencies(path: Path, *splits: str) -> list[str]:
    """The same documents in CoNLL-U, which holds their coreference."""
    files = _files(path)
    return [files[f"dep/{name}.conllu"] for name in _names(files, splits)]


def _names(files: dict[str, str], splits: tuple[str, ...]) -> list[str]:
    sections = [section.split() for section in files.get("splits.md", "").split("## ")[1:]]
    names = [name for section in sections if section and section[0] in splits for name in section[1:]]
    return [name for name in names if f"const/{name}.ptb" in files]


def _files(path: Path) -> dict[str, str]:
    """The texts of the treebank's files, by their paths within it."""

    def wanted(file: PurePath) -> str | None:
        if file.match("const/*.ptb") or file.match("dep/*.conllu"):
            return f"{file.parent.name}/{file.name}"
        return file.name if file.name == "splits.md" else None

    try:
        if path.is_dir():
            return {name: file.read_text("utf-8-sig") for file in path.rglob("*") if (name := wanted(file))}
        with tarfile.open(path) as archive:
            return {
                name: file.read().decode("utf-8-sig")
                for member in archive
                if (name := wanted(PurePath(member.name))) and (file := archive.extractfile(member))
            }
    except tarfile.TarError as error:
        raise InputError(f"{path}: not a folder or a whole tar archive.") from error
    except (OSError, EOFError, UnicodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}.") from error


def _sentence(words: list[str], text: str) -> Sentence:
    """The words, spaced as in the text."""
    spaced, starts, cursor = "", list[int](), 0
    for word in words:
        found = text.find(word, cursor, cursor + len(word) + 2)
        spaced += " " if starts and found != cursor else ""
        starts.append(len(spaced))
        spaced += word
        cursor = max(found, cursor) + len(word)
    return Sentence(0, spaced, tuple(words), tuple(starts), tuple(at + len(word) for at, word in zip(starts, words)))


def _plain(tree: Tree) -> Tree:
    return replace(tree, labels=[label.partition("-")[0] or label for label in tree.labels])
