"""What an app's key sees: published fields, showable references, and no path of the curator's.

Every landmark and every answer that a route gives passes through here. A stored answer is judged
when it is read, so that unpublishing a field reaches it too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends

from viewcone.coordinator.actions.keys import Key, Role, list_keys
from viewcone.coordinator.actions.nearby import shown_to_apps
from viewcone.coordinator.api.access import Caller, TheServer
from viewcone.coordinator.api.server import Server
from viewcone.shared.catalogue.catalogue import Catalogue
from viewcone.shared.catalogue.publishing import is_published, published_fields
from viewcone.shared.catalogue.records import Landmark
from viewcone.shared.catalogue.storage import read_catalogue
from viewcone.shared.errors import OutOfScopeError
from viewcone.shared.recognizer.answers import Answer, Candidate
from viewcone.shared.store.scope import Scope, scope_fields, scope_of


@dataclass
class _Screen:
    server: Server
    caller: Key

    def landmark(self, catalogue: Catalogue, landmark: Landmark) -> Landmark:
        if self.caller.role is Role.ADMIN:
            return landmark
        return replace(landmark, fields=published_fields(catalogue, landmark))

    def narrowing(self, only: str | None) -> Scope:
        """The scope that `only` asks for.

        An app may not narrow by a private field, or it could find out the values by trying them.
        """
        store, scope = self.server.store, scope_of(only)
        for field in scope_fields(scope) if self.caller.role is Role.APP else ():
            scoping = {it.casefold() for key in list_keys(store) for it in scope_fields(key.scope)}
            if not (field.casefold() in scoping or is_published(read_catalogue(store), field)):
                raise OutOfScopeError(f"the field '{field}' must be published to narrow a query")
        return scope

    def answer(self, answer: Answer) -> Answer:
        if self.caller.role is Role.ADMIN:
            return answer
        catalogue, answer = read_catalogue(self.server.store), answer.screened(shown_to_apps)
        holders: list[Answer | Candidate] = [answer, *answer.every_candidate()]
        fields, answer.fields = answer.fields, {}
        for holder in holders:
            if holder.landmark and (known := catalogue.landmarks.get(holder.landmark_id or "")):
                landmark = self.landmark(catalogue, known)
                holder.landmark = _name(landmark, holder.landmark)
                if holder is answer:
                    answer.fields = _translated_like(landmark.fields, fields)
        for part in answer.parts:
            part.fields = {k: v for k, v in part.fields.items() if is_published(catalogue, k)}
        return answer


async def _screen(server: TheServer, caller: Caller) -> _Screen:
    return _Screen(server, caller)


Screen = Annotated[_Screen, Depends(_screen)]


def _name(landmark: Landmark, given: str) -> str:
    """The name that an answer gave, if it is a former name or a published translation.

    Otherwise it may be a translation that has since been unpublished, so the plain name is used.
    """
    texts = (text for name, text in landmark.fields.items() if name.lower().startswith("name:"))
    known = {*landmark.former_names, *(" ".join(text.split()) for text in texts)}
    return given if given in known else landmark.name


def _translated_like(fields: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    """Where `given` has one of these translations in its plain field, so has the result."""
    plains = ((name.rpartition(":")[0], text) for name, text in fields.items())
    return {**fields, **{plain: text for plain, text in plains if given.get(plain) == text}}
