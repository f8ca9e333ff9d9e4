from collections import Counter
from typing import Annotated

import typer

from viewcone.coordinator.cli.options import AsJson, Limit
from viewcone.coordinator.cli.output import note, print_json, print_table, say
from viewcone.coordinator.service import Service
from viewcone.shared.feedback.counts import KEPT_WEEKS
from viewcone.shared.feedback.replies import Counts
from viewcone.shared.feedback.report import WEEKS, field_report
from viewcone.shared.names import counted


def command(
    weeks: Annotated[
        int,
        typer.Option(
            min=1, max=KEPT_WEEKS, help="Add up this many weeks, including the current one."
        ),
    ] = WEEKS,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Show how each landmark has fared in the servers' answers, those most in need first.

    Confirmed, corrected and missed are visitors' feedback. Nearby counts the times that the
    answer was "unknown" near it. --json gives each week's counts too.
    """
    report = field_report(Service().store, weeks)
    if as_json:
        print_json(*report.items[:limit])
        return
    if not report.answers:
        note("No server has answered a query in these weeks.")
        return
    print_table(
        [
            "Landmark",
            ">Photos",
            *(">" + it.replace("_", " ").capitalize() for it in Counts.model_fields),
            "Advice",
        ],
        (
            [
                row.landmark,
                row.photos,
                *(getattr(row, it) for it in Counts.model_fields),
                row.advice,
            ]
            for row in report.items[:limit]
        ),
    )
    answers = sum(map(Counter, report.answers.values()), Counter[str]())
    say("Answers: " + ", ".join(f"{count:,} {what}" for what, count in answers.most_common()) + ".")
    if wanted := sum(report.wanted.values()):
        say(f"Visitors said that {counted(wanted, 'unknown place')} should be known.")
