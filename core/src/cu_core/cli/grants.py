"""What `cu apps` and `cu sites` have in common."""

import json
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from itertools import product

from cu_core.approvals.app_names import Row
from cu_core.approvals.grants import as_meant
from cu_core.approvals.lasting import LastingGrants
from cu_core.approvals.stores import drop_from_conversations, live_conversations
from cu_core.contract.approval import Target, as_name
from cu_core.plugins.loading import load_plugins


def add_verbs(parser: ArgumentParser, noun: str) -> None:
    parser.add_argument("--json", action="store_true", help="list as JSON")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB")
    verbs.add_parser("list", help="what is allowed (the default)").add_argument(
        "--json", action="store_true", default=SUPPRESS
    )
    for verb, summary in {
        "allow": "always allow it",
        "revoke": "stop allowing it, in running sessions too",
        "forget": "drop live conversations' answers about it, such as a mistaken denial",
    }.items():
        command = verbs.add_parser(verb, help=summary)
        command.add_argument("typed", metavar=noun.upper())
        if verb != "forget":
            command.add_argument(
                "--unattended", action="store_true", help="on a disposable machine: do not ask"
            )


def run_verb(
    arguments: Namespace,
    kind: str,
    resolve: Callable[[str], list[Target]],
    describe: Callable[[list[str]], list[Row]],
) -> None:
    """Carry out list, allow, revoke or forget. `resolve` returns all that a name can mean, the likeliest first."""
    stores = load_plugins().runtime_grants()
    lasting = LastingGrants(stores)
    if arguments.verb in (None, "list"):
        _print_list(kind, lasting, describe, as_json=arguments.json)
        return
    if arguments.verb == "allow":
        print(lasting.allow(resolve(arguments.typed)[0], unattended=arguments.unattended))
        return
    known = _known_by_id(arguments.typed, kind, lasting)
    # A site that is stored as a person typed it is resolved, since other entries may spell it differently.
    targets = [known] if known and as_meant(known) == known else resolve(arguments.typed)
    if arguments.verb == "revoke":
        print(lasting.revoke(targets, unattended=arguments.unattended))
        return
    counts = {target: drop_from_conversations(target) for target in targets}
    for store, target in product(stores, targets):
        store.forget(target)
    for target in [target for target in targets if counts[target]] or targets[:1]:
        print(f"Forgot the answers about {as_name(target.id)} in {counts[target]} conversation(s).")


def _known_by_id(typed: str, kind: str, lasting: LastingGrants) -> Target | None:
    """The stored target whose id was typed. That is the only way to name an app that is no longer installed."""
    answers = [stored.read() for stored in live_conversations()]
    targets = [target for grants in answers for target in grants.allowed + grants.denied]
    targets += lasting.readable_targets(kind)
    fitting = [target for target in targets if target.id.casefold() == typed.casefold()]
    apart = [target for target in fitting if target.kind not in ("app", "site", "evaluate", "download")]
    return next(iter([target for target in fitting if target.kind == kind] or apart), None)


def _print_list(
    kind: str, lasting: LastingGrants, describe: Callable[[list[str]], list[Row]], *, as_json: bool
) -> None:
    granted, denied = lasting.list(kind), [each.id for each in lasting.denied(kind)]
    void = [{"id": target.id, "reason": reason} for target, reason in lasting.void(kind).items()]
    rows = zip(describe([each.target.id for each in granted]) if granted else [], granted, strict=True)
    always = [
        {"id": row.id, "name": row.name, "installed": row.installed, "stores": each.stores}
        for row, each in sorted(rows, key=lambda pair: (not pair[0].installed, pair[0].name.casefold()))
    ]
    live = [
        {"session": grants.session, "id": target.id, "answer": answer}
        for grants in (stored.read() for stored in live_conversations())
        for answer, targets in (("allowed", grants.allowed), ("denied", grants.denied))
        for target in targets
        if target.kind == kind
    ]
    if as_json:
        print(json.dumps({"always": always, "conversations": live, "denied": denied, "void": void}, indent=2))
        return
    named = [
        (row, f"{row['name']} ({row['id']})" if row["name"] != row["id"] else row["id"]) for row in always
    ]
    groups: dict[str, list[object]] = {
        "Always allowed": [name for row, name in named if row["installed"]],
        "In live conversations": [f"{row['id']}: {row['answer']}" for row in live],
        "Always allowed, but no longer installed": [name for row, name in named if not row["installed"]],
        "Always denied": [*denied],
        "Stored, but with no effect": [f"{row['id']}: {row['reason']}" for row in void],
    }
    for heading, lines in groups.items():
        if lines:
            print(f"{heading}:", *(f"  {as_name(str(line))}" for line in lines), sep="\n")
    if not (always or live):
        print(f"No {kind} is allowed yet. You are asked when an agent first needs one.")
