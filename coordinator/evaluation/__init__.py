"""How good a model is: scores, tables and pictures."""
