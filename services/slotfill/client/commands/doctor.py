"""`slotfill doctor`: checks each part of the installation."""

from argparse import Namespace

from slotfill.client import arguments


def register(commands: arguments.Commands) -> None:
    parser = arguments.add_command(commands, "doctor", "check Java, models, device, index, Redis and workers", doctor)
    arguments.add_setting(parser, "--index", type=arguments.path, metavar="DIR", help="an index to check")
    arguments.add_options(parser)
    arguments.add_settings(parser)


def doctor(args: Namespace) -> int:
    from slotfill.client.checks import findings

    states = set()
    for finding in findings(arguments.settings_of(args), arguments.options_of(args), args.index):
        print(f"{finding.state:8} {finding.part:8} {finding.message}", flush=True)
        states.add(finding.state)
    return 1 if "problem" in states else 0
