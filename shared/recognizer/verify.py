"""Choosing the candidates, and gathering every kind of evidence for each."""

from collections.abc import Iterable

import numpy as np

from viewcone.shared.index.patches import verify_patches
from viewcone.shared.index.verification import Match, verify
from viewcone.shared.recognizer.describe import ViewFeatures
from viewcone.shared.recognizer.gallery import Gallery
from viewcone.shared.recognizer.phrase_reader import PhraseReader
from viewcone.shared.recognizer.retrieve import Retrieved, leading
from viewcone.shared.scoring.evidence import Evidence


def gather_evidence(
    seen: ViewFeatures,
    found: Retrieved,
    gallery: Gallery,
    phrases: PhraseReader | None,
    nearby: np.ndarray,
) -> list[Evidence]:
    """The candidates are the leaders by each kind of evidence, and the best `nearby` classes."""
    config, classes = gallery.config.candidates, found.classes
    first = leading(found.kernel, classes, config.verified, config.per_landmark)
    matches = verify_photos(first.tolist(), found, gallery)
    supports = np.zeros(len(classes))
    supports[first] = [match.support for match in matches.values()]

    # Where nothing is verified, the kernel breaks the tie.
    rankings = [found.kernel, np.where(supports, supports, -1 / (1 + found.kernel))]
    rankings += [] if found.cosines is None else [found.cosines]
    best = [leading(each, classes, config.leaders, 1) for each in rankings]
    near = np.flatnonzero(np.isin(found.photos, nearby))
    best.append(near[leading(found.kernel[near], classes[near], config.leaders, 1)])
    labels = np.unique(classes[np.concatenate(best)]).tolist()
    learnt_classes = gallery.numbering.learnt_classes_of(found.photos)
    learnt = [np.unique(learnt_classes[classes == label]).tolist() for label in labels]
    scores = phrases.best_scores(seen.features, learnt) if phrases else [None] * len(labels)

    def evidence_for(label: int, phrase_score: float | None) -> Evidence:
        own = np.flatnonzero(classes == label)
        nearest = own[np.argsort(-rankings[-1][own], kind="stable")[: config.compared]].tolist()
        local = {at: matches[at] for at in own.tolist() if at in matches}
        local |= verify_photos([at for at in nearest if at not in local], found, gallery)
        compared = {*nearest, max(local, key=lambda at: local[at].support)}
        stored = {at: gallery.embedding(found.photos[at]) for at in compared if seen.embedding}
        by_patches = [
            verify_patches(
                seen.embedding.patches, it.patches, local[at].photo, gallery.config.patches
            )
            for at, it in stored.items()
            if seen.embedding and it.patches.size
        ]
        return Evidence(
            label=label,
            phrases=phrase_score,
            kernel=found.kernel[own],
            matches=best_first(local.values()),
            share=0 if found.shares is None else found.shares[own].sum(),
            cosines=np.empty(0) if found.cosines is None else found.cosines[nearest],
            patch_matches=sorted(by_patches, key=lambda it: (-it.match.support, it.match.photo)),
        )

    return list(map(evidence_for, labels, scores))


def verify_photos(chosen: Iterable[int], found: Retrieved, gallery: Gallery) -> dict[int, Match]:
    """`chosen` and the result's keys are indices into `found`."""
    config = gallery.config.verification
    photos = {at: int(found.photos[at]) for at in chosen}
    return {
        at: verify(found.query, gallery.rows(photo), photo, int(found.turns[at]), config)
        for at, photo in photos.items()
    }


def best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (-match.support, match.photo))
