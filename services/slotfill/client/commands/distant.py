"""`slotfill distant`: makes labelled records by distant supervision."""

from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from slotfill.client import arguments
from slotfill.client.output import check_writable, progress, say
from slotfill.core.errors import InputError
from slotfill.core.records import Skipped
from slotfill.formats.files import write_text
from slotfill.formats.quotes import counted

if TYPE_CHECKING:
    from slotfill.training.records import Record


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "distant", "label records from infoboxes or judged TAC queries", distant)
    path = arguments.path
    parser.add_argument("-o", "--output", type=path, metavar="FILE", help="write here instead of standard output")
    parser.add_argument("--held-out", type=path, metavar="FILE", help="write a third of the entities here instead")
    group = parser.add_argument_group("infoboxes")
    group.add_argument("articles", nargs="*", type=path, metavar="ARTICLES", help="wikitext, or TAC's reference KB")
    group.add_argument("--mapping", action="append", default=[], type=path, metavar="FILE", help="more fields, in YAML")
    group.add_argument("--schema", type=path, metavar="FILE", help="slots of your own that the mapping names")
    group.add_argument("--max-words", type=arguments.positive, metavar="N", help="cut each article at about N words")
    group = parser.add_argument_group("judged TAC queries")
    group.add_argument("--queries", type=path, metavar="FILE")
    group.add_argument("--key", type=path, metavar="KEY", help="their assessments")
    group.add_argument("--corpus", nargs="+", action="extend", type=path, metavar="PATH", help="the judged documents")
    arguments.add_settings(parser)


def distant(args: Namespace) -> int:
    import msgspec

    _check(args)
    from slotfill.training.distant.labelling import is_held_out

    tally: Counter[str] = Counter()

    def lines() -> Iterator[str]:
        for item in progress(_records(args), "articles"):
            if isinstance(item, Skipped):
                say(f"Skipped {item.source}: {item.reason}")
                tally["skipped"] += 1
            elif item is None:
                tally["unmapped"] += 1
            else:
                tally.update(records=1, fills=len(item.entities[0].fills))
                line = msgspec.json.encode(item).decode() + "\n"
                if args.held_out and is_held_out(item):
                    held_out.write(line)
                else:
                    yield line
        if not tally["records"]:
            raise InputError("No record was made: nothing here gives a value for a slot of a person or organisation.")

    with TemporaryFile("w+", encoding="utf-8") as held_out:
        write_text(lines(), args.output)
        if args.held_out:
            held_out.seek(0)
            write_text(held_out, args.held_out)
    say(
        f"Wrote {counted(tally['records'], 'record')} with {counted(tally['fills'], 'fill')}. "
        f"{counted(tally['unmapped'], 'article')} had no mapped infobox; skipped {tally['skipped']:,}."
    )
    return 0


def _check(args: Namespace) -> None:
    judged = [args.queries, args.key, args.corpus]
    if not all(judged) and (any(judged) or not args.articles):
        raise InputError("Say what to label, with ARTICLES or with all of --queries, --key and --corpus.")
    outputs = [path for path in (args.output, args.held_out) if path]
    for path in outputs:
        if path.suffix == ".gz":
            raise InputError(f"{path}: records are written as plain JSON Lines. Name the file .jsonl.")
    check_writable(outputs, [*args.articles, *args.mapping, args.schema, args.queries, args.key, *(args.corpus or ())])


def _records(args: Namespace) -> Iterator["Record | Skipped | None"]:
    from slotfill.formats.corpus import read_corpus
    from slotfill.formats.queries import read_queries
    from slotfill.formats.schema import read_schema
    from slotfill.training.distant.articles import read_articles
    from slotfill.training.distant.grounding import Grounder
    from slotfill.training.distant.labelling import infobox_record, judged_records
    from slotfill.training.distant.mapping import read_mapping
    from slotfill.training.scoring.assessments import read_key

    grounder = Grounder(arguments.settings_of(args))
    mapping = read_mapping(args.mapping, read_schema(args.schema) if args.schema else ())
    if args.key:
        yield from judged_records(read_queries(args.queries), read_key(args.key), read_corpus(args.corpus), grounder)
    for article in read_articles(args.articles):
        yield article if isinstance(article, Skipped) else infobox_record(article, mapping, grounder, args.max_words)
