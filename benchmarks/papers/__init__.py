"""The experiments of Chen, Yap and Zhang (2012, 2014), on any set of photos."""
