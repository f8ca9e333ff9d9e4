"""Pictures of why an answer was given."""
