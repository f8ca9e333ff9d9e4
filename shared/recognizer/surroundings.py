"""What the camera was near, and saying truly what its position and heading did."""

import numpy as np

from viewcone.shared.config import ContextConfig
from viewcone.shared.context.fit import fits_of
from viewcone.shared.photos.tags import USUAL_GPS_ERROR_M, Tags
from viewcone.shared.recognizer.answers import ContextReport, Effect
from viewcone.shared.recognizer.current import CurrentLandmarks
from viewcone.shared.recognizer.metadata import LandmarkInfo, Metadata

# A fix may be off by twice its error. A much rougher one than this says nothing of most landmarks.
_ERRORS, _MOST_MARGIN_M = 2.1, 1500


def nearby_landmarks(
    metadata: Metadata, tags: Tags, config: ContextConfig
) -> dict[str, LandmarkInfo]:
    """The landmarks near the camera, keyed by their learnt ids. The best faced one is first."""
    if not tags.position:
        return {}
    margin_m = min(_ERRORS * max(tags.accuracy_m or 0, USUAL_GPS_ERROR_M), _MOST_MARGIN_M)
    ids = sorted(metadata.around(tags.position, margin_m))
    around = [(id_, landmark) for id_ in ids if (landmark := metadata.landmark(id_))]
    fits = fits_of([landmark.place for _, landmark in around], tags, config)
    order = np.argsort(-fits.nearness * (1 + 2 * np.nan_to_num(fits.facing)), kind="stable")
    return dict(around[at] for at in order if fits.nearness[at] >= config.plausible)


def nearby_photos(current: CurrentLandmarks, tags: Tags, config: ContextConfig) -> np.ndarray:
    return current.numbering.photos_of(nearby_landmarks(current.metadata, tags, config))


def neighbourhood(current: CurrentLandmarks, nearby: np.ndarray) -> np.ndarray | None:
    """The photos that the tags do not speak against, if those are much fewer than all."""
    if not len(nearby) or (unplaced := current.metadata.unplaced()) is None:
        return None
    numbering = current.numbering
    around = np.concatenate(
        [nearby, numbering.photos_of(unplaced), np.arange(*numbering.class_starts[-2:])]
    )
    return around if 2 * len(around) <= len(current.searched) else None


def context_report(
    first: LandmarkInfo,
    others: list[LandmarkInfo],
    displaced: LandmarkInfo | None,
    is_named: bool,
    tags: Tags,
    config: ContextConfig,
) -> tuple[ContextReport, str]:
    """The report, and the same in words. `others` must include all that the camera was near."""
    fits = fits_of([each.place for each in [first, *others]], tags, config)
    if np.isnan(fits.remoteness).all():
        return ContextReport(effect="not used"), "not used"
    is_remote = fits.remoteness[0] > 0
    if np.isnan(fits.nearness).all() and not is_remote:
        return ContextReport(effect="too rough"), "the position was too rough to use"
    is_near = fits.nearness >= config.plausible
    effect: Effect = "weighed" if is_near.any() else "nothing nearby"
    near = bool(is_near[0]) if first.place else None
    facing = None if np.isnan(fits.facing[0]) else bool(fits.facing[0] > 1 / 4)
    accounts = {
        "its distance counted against the first candidate": is_remote,
        "no landmark was nearby, so content alone decided": not is_near.any(),
        "no nearby landmark matched": not is_named,
        f"chose it over {displaced and displaced.name}": displaced,
        "it has no position to compare": near is None,
        "overruled by a clear match": not near,
        "it was nearby, and there was no heading": facing is None,
        "it was nearby, but the camera faced away": not facing,
        "agreed": True,
    }
    chosen_over = displaced and displaced.id
    report = ContextReport(effect=effect, near=near, facing=facing, chosen_over=chosen_over)
    return report, next(words for words, is_true in accounts.items() if is_true)
