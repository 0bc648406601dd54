"""Objects and materials that a run adds to the scene, for as long as it or its bake lasts."""
