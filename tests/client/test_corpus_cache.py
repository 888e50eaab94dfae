import json
import os
import stat
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.client import SlotFiller, SlotfillError, build_index
from slotfill.client.archive import open_corpus
from slotfill.client.cache import Cache
from slotfill.core.records import Document
from slotfill.formats.corpus import read_corpus
from slotfill.retrieval.java import anserini_jar, java_home


def opened(corpus, home, keys=()):
    """The texts of these ids, the number of documents, and the ids that had to be read to open the corpus."""
    read = []

    def watch(items):
        for name, item in items:
            read.append(getattr(item, "id", name))
            yield name, item

    with open_corpus(corpus, Cache(home), watch) as retrieval:
        return {document.id: document.text for document in retrieval.fetch(keys)}, retrieval.count(), read


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "stories").mkdir()
    for name in "ab":
        (tmp_path / "stories" / f"{name}.txt").write_text(f"Story {name}")
    return tmp_path / "stories"


def test_only_changed_files_are_read_again(folder, tmp_path):
    home, keys = tmp_path / "home", ["a.txt", "b.txt", "c.txt"]
    assert opened(folder, home)[1:] == (2, ["a.txt", "b.txt"])
    assert opened(folder, home)[1:] == (2, [])
    before = (folder / "a.txt").stat()
    (folder / "a.txt").write_text("Story A")
    os.utime(folder / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert opened(folder, home, keys) == ({"a.txt": "Story A", "b.txt": "Story b"}, 2, ["a.txt"])
    (folder / "b.txt").rename(folder / "c.txt")
    assert opened(folder, home, keys) == ({"a.txt": "Story A", "c.txt": "Story b"}, 2, ["c.txt"])


@settings(max_examples=5)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.lists(st.sampled_from("123"), max_size=2)), min_size=4, max_size=6)
)
def test_the_cache_follows_any_edits_even_where_ids_clash(tmp_path_factory, edits):
    folder, home = tmp_path_factory.mktemp("edited"), tmp_path_factory.mktemp("home")
    (folder / "keep.txt").write_text("Always here")
    for step, (name, ids) in enumerate(edits):
        (folder / f"{name}.jsonl").unlink(missing_ok=True)
        if ids:
            lines = (json.dumps({"id": key, "text": f"{name} {step}"}) + "\n" for key in ids)
            (folder / f"{name}.jsonl").write_text("".join(lines))
        wanted = {item.id: item.text for item in read_corpus([folder]) if isinstance(item, Document)}
        assert opened(folder, home, ["keep.txt", *"123"])[:2] == (wanted, len(wanted))


def test_a_skipped_file_is_named_on_every_run(folder, tmp_path, caplog):
    (folder / "scan.png").write_bytes(b"\x89PNG")
    (folder / "link.txt").symlink_to("nowhere")
    for _ in range(2):
        caplog.clear()
        assert opened(folder, tmp_path / "home")[1] == 2
        assert "scan.png" in caplog.text and "link.txt" in caplog.text and "2 skipped" in caplog.text


def test_the_cache_is_private_bounded_and_can_be_emptied(folder, tmp_path, monkeypatch):
    home = tmp_path / "home"
    for corpus in folder, folder / "a.txt":
        opened(corpus, home)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [home, *Cache(home).entries()]} == {0o700}
    assert len(Cache(home).entries()) == 2
    monkeypatch.setenv("SLOTFILL_CACHE_GB", "0.000001")
    opened(folder / "b.txt", home)
    assert len(Cache(home).entries()) == 1
    assert opened(folder / "b.txt", home)[2] == []
    Cache(home).clear()
    assert not [path for path in home.rglob("*") if path.is_file()]


def test_an_index_inside_the_corpus_is_not_read_as_part_of_it(folder):
    for replaced in 0, 2:
        indexed = build_index(folder, folder / "index")
        assert (indexed.added, indexed.replaced, indexed.total, indexed.skipped) == (2, replaced, 2, ())


def test_a_corpus_may_share_its_folder_with_the_cache(folder):
    assert [opened(folder, folder)[1:] for _ in range(2)] == [(2, ["a.txt", "b.txt"]), (2, [])]


def test_an_open_corpus_outlives_its_cache_entry(folder, tmp_path):
    with open_corpus(folder, Cache(tmp_path / "home")) as retrieval:
        Cache(tmp_path / "home").clear()
        assert retrieval.fetch(["b.txt"])[0].text == "Story b"


def anserini(folder, *options):
    (folder / "in").mkdir()
    row = {"id": "d1", "contents": "Inés Varga\r\nleft.", "date": "2020-03-01"}
    (folder / "in" / "docs.jsonl").write_text(json.dumps(row) + "\n")
    command = [java_home() / "bin" / "java", "-cp", anserini_jar(), "io.anserini.index.IndexCollection"]
    command += ["-collection", "JsonCollection", "-input", folder / "in", "-index", folder / "anserini", *options]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "anserini"


@pytest.mark.parametrize("option, date", [("-storeRaw", "2020-03-01"), ("-storeContents", None)])
def test_an_anserini_index_serves_as_a_corpus_and_is_left_alone(tmp_path, option, date):
    index = anserini(tmp_path, option)
    files = {path: path.read_bytes() for path in index.iterdir()}
    for source in "corpus", "index":
        with SlotFiller(**{source: index}) as filler:
            assert filler.document("d1") == Document("d1", "Inés Varga\r\nleft.", date)
    with pytest.raises(SlotfillError, match="did not make this index"):
        build_index(tmp_path / "in", index)
    assert files == {path: path.read_bytes() for path in index.iterdir()}


def test_an_anserini_index_without_its_documents_says_so(tmp_path):
    with pytest.raises(SlotfillError, match="-storeRaw"):
        SlotFiller(corpus=anserini(tmp_path))
