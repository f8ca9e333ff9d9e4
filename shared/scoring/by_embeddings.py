"""Signals of how alike the network finds the whole pictures."""

from viewcone.shared.scoring.evidence import Signals, SignalSource, ViewEvidence, columns, signs


def _measure(seen: ViewEvidence) -> Signals:
    return columns(
        {"cosine": each.cosines[0], "mean cosine": each.cosines.mean(), "share": each.share}
        for each in seen.candidates
    )


SOURCE = SignalSource(
    "embeddings",
    _measure,
    signs(rising="cosine, mean cosine, share"),
    compared=("cosine", "mean cosine", "share"),
)
