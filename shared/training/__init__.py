"""The steps that build a model, and the graph that orders them."""
