"""How cost and accuracy change as a catalogue grows from 100 landmarks to 1,000."""
