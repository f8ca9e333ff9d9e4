"""Readers for what people bring: folders, tables and typed tags."""
