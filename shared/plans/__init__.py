"""The contract between the job engine (`jobs`) and the kinds of job (`pipelines`).

A request gives a plan of steps, which run in a context and each write one key.
"""
