"""With no server to do it, a command that has changed the store reclaims space, if that is due."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from viewcone.coordinator.service import Service, services_opened
from viewcone.shared.errors import ViewconeError

# A reclaim lists the whole store. Above this many photos, no command waits for one.
MOST_PHOTOS_WAITED_FOR = 1000


@contextmanager
def reclaiming_afterwards() -> Iterator[None]:
    with services_opened() as services:
        try:
            yield
        except SystemExit as ending:
            # Status 1 may stand for one bad file among many that went in.
            changed = [it for it in services if it.is_embedded and it.store.was_changed]
            if changed and ending.code in (None, 0, 1):
                with suppress(KeyboardInterrupt):
                    _reclaim_if_due(changed[-1])
            raise


def _reclaim_if_due(service: Service) -> None:
    from viewcone.coordinator.cli.job_progress import in_background
    from viewcone.coordinator.cli.output import note
    from viewcone.shared.catalogue.storage import read_catalogue
    from viewcone.shared.upkeep.reclaim import reclaim
    from viewcone.shared.upkeep.schedule import take_turn

    store, settings = service.store, service.settings
    try:
        if not take_turn(store, settings):
            return
        if len(read_catalogue(store).photos) > MOST_PHOTOS_WAITED_FOR:
            in_background("store", "reclaim", "--scheduled")
        else:
            reclaim(store, settings, scheduled=True)
    except ViewconeError as error:  # the command itself has done its work
        note(f"No space was reclaimed: {error}", "yellow")
