"""Reference photos from Wikimedia Commons, for a catalogue that has none of its own."""
