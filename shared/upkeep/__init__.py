"""Looking after a store as a whole: checking, reclaiming space and copying."""
