"""What a job is made of: a request that gives a plan, and the context in which its steps run."""
