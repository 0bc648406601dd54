"""The engine's tick for one program, as a graph. The modules are named after the engine's."""
