"""The signals of each candidate landmark, and the rule that weighs them."""
