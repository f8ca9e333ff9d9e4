"""Every feature, through each interface that has it, beside its floor."""
