"""Makes the cnn's word vectors from a corpus, less the documents that share a sentence with a benchmark."""

import argparse
import re
from pathlib import Path

from slotfill.core.records import Document
from slotfill.formats.corpus import read_corpus
from slotfill.training.vectors import make_vectors, write_vectors

SHORTEST = 5  # words of a sentence that counts as shared


def texts(paths: list[Path]) -> list[str]:
    return [document.text for document in read_corpus(paths) if isinstance(document, Document)]


def sentences(text: str) -> set[str]:
    return {part for part in re.split(r"[.!?]\s+|[.!?]?\n\s*|[.!?]$", text) if part.count(" ") >= SHORTEST - 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="+")
    parser.add_argument("--without", type=Path, nargs="*", default=[], metavar="CORPUS", help="the benchmarks' corpora")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    barred = set().union(*map(sentences, texts(args.without)))
    kept = [text for text in texts(args.corpus) if barred.isdisjoint(sentences(text))]
    vectors = make_vectors(kept)
    write_vectors(vectors, args.output)
    print(f"{len(vectors.words):,} vectors from {len(kept):,} documents")


if __name__ == "__main__":
    main()
