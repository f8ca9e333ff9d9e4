"""Looking after a store as a whole: erasing, checking, reclaiming space and copying."""
