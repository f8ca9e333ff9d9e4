"""HTML files of captioned photos, and the audit's: each suspect beside its evidence."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from html import escape
from pathlib import PurePath

from viewcone.coordinator.actions.audit import AuditView, EvidenceView, PairView, SuspectView
from viewcone.coordinator.actions.thumbnails import reduced
from viewcone.shared.errors import UnreadablePhotoError
from viewcone.shared.names import counted
from viewcone.shared.store.checksum import LostObjectError
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

SIDE = 240
# The most rows for each reason. A row takes about 70 kB, and the next audit shows the next ones.
MOST_ROWS = 200

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body {{ font: 15px/1.4 system-ui, sans-serif; margin: 2rem; color: #1c2024 }}
section {{ border-top: 1px solid #d5d9de; padding: .75rem 0; break-inside: avoid }}
h2 {{ font-size: 1rem; font-weight: normal; margin: 0 0 .5rem }}
section div {{ display: flex; flex-wrap: wrap; gap: .75rem }}
figure {{ margin: 0; width: {side}px; padding: 4px; border: 3px solid transparent }}
figure.suspect {{ border-color: #c2410c }}
img {{ display: block; width: 100%; height: 180px; object-fit: contain; background: #f1f3f5 }}
figcaption {{ font-size: .8rem; color: #555c64; overflow-wrap: anywhere }}
</style>
<h1>{title}</h1>
<p>{summary}</p>
{rows}
</html>
"""

Finding = SuspectView | PairView


def contact_sheet(store: Store, audit: AuditView) -> str:
    findings: list[Finding] = [*audit.suspects, *audit.pairs]
    shown = list(_first_of_each_reason(findings))
    rows = in_threads(lambda entry: _row(store, *entry), shown)
    summary = f"{counted(len(audit.suspects), 'suspect')}, {counted(len(audit.pairs), 'pair')}."
    if len(shown) < len(findings):
        summary += f" Only the first {MOST_ROWS} for each reason are shown."
    summary += (
        " Each suspect is framed, with its evidence beside it. Numbers are those in fixes.csv."
    )
    return sheet(f"Audit of {counted(audit.photos, 'photo')}", summary, rows)


def sheet(title: str, summary: str, sections: Iterable[str]) -> str:
    return _PAGE.format(side=SIDE, title=title, summary=summary, rows="\n".join(sections))


def figure(store: Store, photo: str, path: str, caption: str, role: str = "evidence") -> str:
    """`caption` is HTML. The file's name goes below it."""
    picture = ""
    with suppress(LostObjectError, UnreadablePhotoError):
        jpeg = b64encode(reduced(store.original(photo), SIDE)).decode()
        picture = f'<img src="data:image/jpeg;base64,{jpeg}" alt="">'
    caption = f"<figcaption>{caption}<br>{escape(PurePath(path).name)}</figcaption>"
    return f'<figure class="{role}" title="{escape(path)}">{picture}{caption}</figure>'


def _first_of_each_reason(findings: Sequence[Finding]) -> Iterator[tuple[int, Finding]]:
    seen: Counter[str] = Counter()
    for number, finding in enumerate(findings, start=1):
        seen[finding.reason] += 1
        if seen[finding.reason] <= MOST_ROWS:
            yield number, finding


def _row(store: Store, number: int, finding: Finding) -> str:
    figures = [_figure(store, evidence) for evidence in finding.evidence]
    if isinstance(finding, SuspectView):
        itself = EvidenceView(id=finding.id, photo=finding.photo, landmark=finding.landmark)
        figures.insert(0, _figure(store, itself, "suspect"))
    return f"<section><h2>{number}. {_heading(finding)}</h2><div>{''.join(figures)}</div></section>"


def _heading(finding: Finding) -> str:
    landmark = _bold(finding.landmark)
    if isinstance(finding, PairView):
        extent = f"{finding.share:.0%} of the first one’s photos match the other"
        return f"{landmark} and {_bold(finding.other)} {finding.reason}: {extent}"
    if finding.suggested:
        return f"Filed under {landmark}, but matches {_bold(finding.suggested)}"
    if finding.distance_m:
        return f"Filed under {landmark}, but taken {finding.distance_m / 1000:,.1f} km away"
    return f"Filed under {landmark}, but {finding.reason}"


def _figure(store: Store, shown: EvidenceView, role: str = "evidence") -> str:
    strength = f", strength {shown.support:.0f}" if shown.support else ""
    return figure(store, shown.id, shown.photo, f"{_bold(shown.landmark)}{strength}", role)


def _bold(text: str) -> str:
    return f"<b>{escape(text)}</b>"
