"""A labelled pile as a table to correct and ingest, and as a page to check it by."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from html import escape

from viewcone.coordinator.evaluation.contact_sheet import figure, sheet
from viewcone.coordinator.inputs.spreadsheet import ID_PREFIX, csv_bytes
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.labelling.pile import Proposal
from viewcone.shared.names import counted
from viewcone.shared.photos.folders import PhotoFile
from viewcone.shared.store.store import Store
from viewcone.shared.threads import in_threads

# `ingest` takes `own_id` only while `landmark` still is the `best_candidate`.
HEADER = ("landmark", "group", "confidence", "path", "best_candidate", "own_id")
GIVEN = (
    *("latitude", "longitude", "accuracy", "heading", "id"),
    *("author", "licence", "source_page", "showable"),
)
# A picture takes about 10 kB.
SHOWN_OF_A_GROUP, MOST_SHOWN = 40, 3000
SHOWN: dict[bool | None, str] = {True: "yes", False: "no"}
BASES = {"model": "by the published model", "position": "by position and heading"}


def labels_as_csv(
    proposals: Sequence[Proposal], files: Mapping[str, PhotoFile], catalogue: Catalogue
) -> bytes:
    """Whatever a table said of the pile's photos is passed on."""

    def given(file: PhotoFile | None) -> tuple[object, ...]:
        if not file:
            return (None,) * len(GIVEN)
        return (
            *dict(file.tags).values(),
            file.own_id,
            file.author,
            file.licence,
            file.source_page,
            SHOWN.get(file.showable),
        )

    def own_id(landmark_id: str) -> str:
        landmark = catalogue.landmarks.get(landmark_id)
        return (landmark and landmark.own_id) or ID_PREFIX + landmark_id

    ordered = [proposal for group in _groups(proposals) for proposal in group]
    extras = [given(files.get(proposal.photo)) for proposal in ordered]
    used = [at for at in range(len(GIVEN)) if any(row[at] is not None for row in extras)]
    rows = (
        [it.landmark, it.group, it.confidence or None, it.photo, it.landmark]
        + [it.landmark_id and own_id(it.landmark_id)]
        + [row[at] for at in used]
        for it, row in zip(ordered, extras, strict=True)
    )
    return csv_bytes([*HEADER, *(GIVEN[at] for at in used)], rows)


def label_sheet(store: Store, proposals: Sequence[Proposal]) -> str:
    sections, shown, first_row = [], 0, 2
    for group in _groups(proposals):
        some = group[: min(SHOWN_OF_A_GROUP, MOST_SHOWN - shown)]
        figures = in_threads(
            lambda it: figure(store, it[1].id, it[1].photo, f"Row {it[0]}"),
            list(enumerate(some, start=first_row)),
        )
        more = f"<p>And {counted(len(group) - len(some), 'more photo')}.</p>" * (some != group)
        sections.append(
            f"<section><h2>{_heading(group)}</h2><div>{''.join(figures)}</div>{more}</section>"
        )
        shown, first_row = shown + len(some), first_row + len(group)
    advice = (
        "Correct or fill in the column “landmark” of labels.csv, whose rows these are, "
        "and ingest that file. A row with no landmark is left out."
    )
    return sheet(f"Labels for {counted(len(proposals), 'photo')}", advice, sections)


def _groups(proposals: Sequence[Proposal]) -> list[list[Proposal]]:
    """Photos that are in no group come last, together by what is proposed for them."""
    groups = defaultdict(list)
    for each in proposals:
        groups[not each.group, each.group or 0, not each.landmark, each.landmark_id].append(each)
    return [groups[key] for key in sorted(groups)]


def _heading(group: Sequence[Proposal]) -> str:
    first, size = group[0], counted(len(group), "photo")
    name = f"<b>{escape(first.landmark)}</b>" if first.landmark else None
    if not first.group:
        return f"{size} in no group" + (f", each proposed as {name}" if name else "")
    proposal = f"{name}, {BASES[first.basis or 'model']} ({first.confidence:.0%})"
    return f"Group {first.group}, {size}: {proposal if name else '<b>a possible new landmark</b>'}"
