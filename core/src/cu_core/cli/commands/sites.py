"""List, allow and revoke the sites that agents may use. A site is an origin: a scheme, a host and a port.

examples:
  cu sites
  cu sites allow example.com
  cu sites allow '*.example.com'
  cu sites forget localhost:3000
"""

from argparse import ArgumentParser, Namespace

from cu_core.approvals.app_names import Row
from cu_core.approvals.sites import sites_meant
from cu_core.cli.grants import add_verbs, run_verb
from cu_core.contract.approval import Target


def configure(parser: ArgumentParser) -> None:
    add_verbs(parser, "site")


def run(arguments: Namespace) -> None:
    run_verb(
        arguments,
        "site",
        lambda typed: [Target("site", origin) for origin in sites_meant(typed)],
        lambda ids: [Row(each, each) for each in ids],
    )
