"""Fields whose names in the store, in saved models and over HTTP are not those in the code."""

from pydantic import BaseModel, ConfigDict

_STORED_AS = {
    "spec": "design",
    "training_options": "recipe",
    "incoming_photos": "offers",
    "training_options_used": "recipes",
}


class WithStoredNames(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: _STORED_AS.get(name, name),
        validate_by_name=True,
        serialize_by_alias=True,
    )
