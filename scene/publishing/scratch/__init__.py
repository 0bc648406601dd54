"""A temporary scene to work in, its images, and a cache of what was baked there."""
