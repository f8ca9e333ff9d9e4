"""Self-hosted landmark recognition.

`coordinator`, `workers` and `shared` are links to the folders at the top of the repository, so that
a checkout and a wheel both offer the one name `viewcone`.
"""
