from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slotfill.core.errors import InputError, SetupError
from slotfill.core.records import Document, Query
from slotfill.core.settings import Options
from slotfill.retrieval import layout
from slotfill.retrieval.stage import Retrieval
from slotfill.retrieval.writer import BATCH_DOCUMENTS, Writer

PAPER = Options(preset="paper")
VARGA = Query("q", "Ines Varga", "PER")


def indexed(folder, documents):
    with Writer(folder) as writer:
        for document in documents:
            writer.add(document)
    return Retrieval(folder)


def copies(text, number, prefix):
    return [Document(f"{prefix}{n}", text) for n in range(number)]


SPELLINGS = [
    ("Ines Varga", "PER", "INÉS\r\nVARGA's boat", True),
    ("Inés Varga", "PER", 'Ines Maria "Nessa" Varga', True),
    ("Varga, Ines", "PER", "Ines Varga", True),
    ("Ines Varga", "PER", "Varga, Ines", True),
    ("Dr. Ines M. Varga", "PER", "Ines Varga", True),
    ("William Roe", "PER", "Bill Roe", True),
    ("Christopher Roe", "PER", "Chris Roe", True),
    ("Chris Roe", "PER", "Christopher Roe", True),
    ("J. K. Orme", "PER", "J.K. Orme", True),
    ("J.K. Orme", "PER", "J. K. Orme", True),
    ("Una O'Brien", "PER", "Una O’Brien", True),
    ("Una Holt-Dahl", "PER", "Una Holt Dahl", True),
    ("Varga", "PER", "Ines Varga", True),
    ("Holt & Dahl Ltd.", "ORG", "Holt and Dahl", True),
    ("The U.S. Ferry Corp", "ORG", "US Ferry", True),
    ("Fjord-Cell", "ORG", "Fjordcell", True),
    ("Fjordcell", "ORG", "Fjord-Cell", True),
    ("The Who", "ORG", "The Who", True),
    ('Norvik* AND (title:"x~2" OR \\', "ORG", "Norvik and title x 2 or", True),
    ("Norv*", "ORG", "Norvik", False),
    ("Ann Williams", "PER", "Ann William", False),
    ("Ines Varga", "PER", "Marta Varga met Ines Holt", False),
    ("Norvik Marine", "ORG", "Marine life near Norvik", False),
    ("???", "ORG", "Norvik ???", False),
]


@pytest.fixture(scope="module")
def spelt(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("spelt"), (Document(text, text) for _, _, text, _ in SPELLINGS))


@pytest.mark.parametrize("name, kind, text, found", SPELLINGS)
def test_a_name_is_found_in_its_spellings_and_no_others(spelt, name, kind, text, found):
    assert (text in spelt.search(Query("q", name, kind), Options()).keys) == found


def test_an_alias_finds_documents_too(spelt):
    assert "Bill Roe" in spelt.search(Query("q", "Ines Varga", "PER", aliases=("Bill Roe",)), Options()).keys


@pytest.mark.parametrize("options", [Options(), PAPER])
def test_the_longest_names_and_most_aliases_are_searched(spelt, options):
    aliases = tuple(" ".join(f"w{alias}x{word}" for word in range(25)) for alias in range(100))
    assert "The Who" in spelt.search(Query("q", "The Who", "ORG", aliases), options).keys


def test_threads_may_share_the_stage(spelt):
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: tuple(spelt.fetch(spelt.search(VARGA, Options()).keys)), range(40)))
    assert found == {tuple(spelt.fetch(spelt.search(VARGA, Options()).keys))}


def test_a_variant_follows_many_exact_hits(tmp_path):
    retrieval = indexed(tmp_path, [Document("variant", "Ines M. Varga"), *copies("Ines Varga left.", 60, "exact")])
    hits = retrieval.search(VARGA, Options())
    assert (len(hits.keys), hits.keys[-1], hits.capped) == (61, "variant", False)
    hits = retrieval.search(VARGA, Options(max_docs=10))
    assert (len(hits.keys), hits.matched, hits.capped) == (10, 61, True)


@pytest.mark.parametrize("phrases, both, matched", [(50, 5, 50), (49, 1, 50), (48, 1, 52)])
def test_the_papers_cascade_moves_on_under_fifty_hits(tmp_path, phrases, both, matched):
    documents = copies("Ines Varga", phrases, "p") + copies("Varga met Ines", both, "b") + copies("Varga", 3, "a")
    hits = indexed(tmp_path, [*documents, Document("none", "Holt")]).search(VARGA, PAPER)
    assert (hits.matched, len(hits.keys)) == (matched, matched)


def test_dates_select_before_the_cap(tmp_path):
    dated = [Document(f"d{day}", "Ines Varga and more words", f"2020-01-0{day}") for day in range(1, 6)]
    retrieval = indexed(tmp_path, [*copies("Ines Varga", 5, "undated"), *dated])
    assert retrieval.search(VARGA, Options(since="2020-01-04", max_docs=2)).keys == ("d4", "d5")
    assert retrieval.search(VARGA, Options(until="2020-01-02", max_docs=2)).keys == ("d1", "d2")
    assert retrieval.search(VARGA, Options(since="2020-01-03", until="2020-01-03")).keys == ("d3",)


def test_the_querys_own_document_comes_first_and_once(tmp_path):
    retrieval = indexed(tmp_path, [*copies("Ines Varga", 3, "d"), Document("own", "She left.")])
    for docid, keys, matched in ("own", ("own", "d0"), 4), ("d2", ("d2", "d0"), 3), ("gone", ("d0", "d1"), 3):
        hits = retrieval.search(Query("q", "Ines Varga", "PER", docid=docid), Options(max_docs=2))
        assert (hits.keys, hits.matched) == (keys, matched)


def test_newsgroup_posts_are_kept_but_not_found(tmp_path):
    post = Document("post", "Ines Varga", newsgroup=True)
    retrieval = indexed(tmp_path, [post])
    assert retrieval.search(VARGA, Options()).keys == retrieval.search(VARGA, PAPER).keys == ()
    assert retrieval.fetch(["post", "missing"]) == [post]


texts = st.text(st.characters() | st.sampled_from("\ufeff\ud83d\ude00\r\n\0\\"), max_size=20)


@settings(max_examples=10)
@given(st.dictionaries(texts, st.tuples(texts, st.none() | texts, st.booleans()), min_size=8))
def test_documents_come_back_exactly(tmp_path_factory, rows):
    documents = [Document(key, f"{a} > Ines Varga {a}", "2020-01-01", b, c) for key, (a, b, c) in rows.items()]
    retrieval = indexed(tmp_path_factory.mktemp("exact"), documents)
    assert set(retrieval.search(VARGA, Options()).keys) == set(rows)
    assert retrieval.fetch(rows) == documents
    retrieval.close()


def test_a_new_commit_is_seen_and_an_id_replaces_its_document(tmp_path):
    retrieval = indexed(tmp_path, [Document("a", "Ines Varga")])
    assert retrieval.search(VARGA, Options()).keys == ("a",)
    indexed(tmp_path, [Document("a", "Anders Holt"), Document("b", "Ines Varga")])
    assert retrieval.search(VARGA, Options()).keys == ("b",)
    assert (retrieval.count(), retrieval.fetch(["a"])[0].text) == (2, "Anders Holt")


def test_the_last_document_of_an_id_stays_across_batches(tmp_path):
    documents = [Document(str(n % 200), f"Story {n}") for n in range(5 * BATCH_DOCUMENTS)]
    latest = {document.id: document for document in documents}
    retrieval = indexed(tmp_path, documents)
    assert (retrieval.count(), retrieval.fetch(latest)) == (200, list(latest.values()))


def test_shorter_batches_and_ids_keep_nothing_of_earlier_ones(tmp_path):
    documents = copies("Ines Varga", 2 * BATCH_DOCUMENTS, "a long id ") + copies("Ines Varga", 3, "")
    retrieval = indexed(tmp_path, documents)
    assert retrieval.search(VARGA, Options()).keys == tuple(document.id for document in documents)
    assert retrieval.fetch(document.id for document in documents) == documents


def test_the_lengths_that_rank_documents_outlast_flushes_and_merges(tmp_path):
    lengths = [7 * n % 30 for n in range(30)]
    with Writer(tmp_path) as writer:
        for length in lengths:
            writer.add(Document(str(length), "Ines Varga" + " sails" * length))
            writer.count()  # flushes a segment
    assert len(list(tmp_path.glob("*.si"))) < len(lengths)
    assert Retrieval(tmp_path).search(VARGA, Options()).keys == tuple(map(str, sorted(lengths)))


def test_an_interrupted_writer_leaves_the_index_whole(tmp_path):
    retrieval = indexed(tmp_path, [Document("a", "Ines Varga")])
    with pytest.raises(KeyboardInterrupt), Writer(tmp_path) as writer:
        writer.clear()
        writer.add(Document("b", "Ines Varga"))
        assert writer.count() == 1
        for document in copies("Ines Varga", BATCH_DOCUMENTS, "under way"):
            writer.add(document)
        raise KeyboardInterrupt
    assert retrieval.search(VARGA, Options()).keys == ("a",)
    assert indexed(tmp_path, [Document("c", "Holt")]).count() == 2


def test_a_second_writer_is_refused(tmp_path):
    with Writer(tmp_path), pytest.raises(SetupError, match="another process is writing"):
        indexed(tmp_path, [])


def test_a_folder_of_other_files_is_not_taken_for_an_index(tmp_path):
    (tmp_path / "_config.yml").write_text("Lucene would take this for its own.")
    with pytest.raises(InputError, match="not an index"):
        indexed(tmp_path, [])
    with pytest.raises(SetupError, match="no index here"):
        Retrieval(tmp_path).search(VARGA, Options())
    assert [path.name for path in tmp_path.iterdir()] == ["_config.yml"]


def test_an_index_of_another_format_is_refused(tmp_path, monkeypatch):
    retrieval = indexed(tmp_path, [Document("a", "Ines Varga")])
    monkeypatch.setattr(layout, "FORMAT", "99")
    for use in retrieval.count, lambda: indexed(tmp_path, []):
        with pytest.raises(SetupError, match="format 1, not 99"):
            use()


def test_a_damaged_index_gives_one_line(tmp_path):
    retrieval = indexed(tmp_path, [Document("a", "Ines Varga")])
    next(tmp_path.glob("*.si")).write_bytes(b"broken")
    with pytest.raises(SetupError, match="^[^\n]*cannot be used[^\n]*$"):
        retrieval.count()
