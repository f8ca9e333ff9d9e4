"""A module for each subject, with a router for each kind of key."""
