"""Play and baking: the only part that uses the engine."""
