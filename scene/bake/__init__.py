"""A bake's keyframes and records: writing, suspending and removing them."""
