"""A job is a build: a record in the store, and a graph of steps that each write one key."""
