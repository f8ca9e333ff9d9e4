"""The default recogniser: match kernels, geometric verification and the rule that decides."""
