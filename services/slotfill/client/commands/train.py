"""`slotfill train`: makes a model file from labelled records."""

from argparse import Namespace

from slotfill.client import arguments
from slotfill.client.output import say
from slotfill.core.errors import InputError

MODELS = ("transformer", "cnn", "logreg", "syntax", "names")


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "train", "train a model on labelled records", train)
    parser.add_argument(
        "data", nargs="+", type=arguments.path, metavar="RECORDS", help="JSON Lines, plain or gzipped; for syntax, GUM"
    )
    parser.add_argument("--out", required=True, type=arguments.path, metavar="DIR", help="the folder for --model")
    parser.add_argument(
        "--classifier",
        "--what",
        dest="what",
        choices=MODELS,
        default=MODELS[0],
        help="a classifier, or a model of builtin",
    )
    parser.add_argument(
        "--afresh", action="store_true", help="start the transformer from MiniLM, not from the model in use"
    )
    parser.add_argument("--vectors", type=arguments.path, metavar="FILE", help="the cnn's word vectors, as text")
    parser.add_argument("--no-trees", action="store_true", help="train the cnn without tree features")
    parser.add_argument("--epochs", type=arguments.positive, metavar="N", help="passes over the records")
    parser.add_argument("--seed", type=int, default=0)
    arguments.add_settings(parser)


def train(args: Namespace) -> int:
    if args.what != "cnn" and (args.vectors or args.no_trees):
        raise InputError("--vectors and --no-trees go with --classifier cnn.")
    if args.what == "syntax" and len(args.data) > 1:
        raise InputError("The parser trains on one path: GUM's folder or archive.")
    from slotfill.training.records import read_records

    settings = arguments.settings_of(args)
    schedule = {"seed": args.seed} | ({"epochs": args.epochs} if args.epochs else {})
    if args.what == "names":
        from slotfill.training.names import train_names

        train_names(read_records(args.data), args.out, settings, **schedule)
    elif args.what == "cnn":
        from slotfill.training.cnn import train_cnn

        train_cnn(
            read_records(args.data), args.out, settings, **schedule, vectors=args.vectors, trees=not args.no_trees
        )
    elif args.what == "logreg":
        from slotfill.training.logreg import train_logreg

        train_logreg(read_records(args.data), args.out, settings, **schedule)
    elif args.what == "syntax":
        from slotfill.training.syntax import train_syntax

        train_syntax(args.data[0], args.out, settings, **schedule)
    else:
        from slotfill.training.tagger import train_tagger

        train_tagger(read_records(args.data), args.out, settings, **schedule, go_on=not args.afresh)
    say(f"Trained {args.what}. Use it with --model {args.out}.")
    return 0
