"""The logic map: a node tree that is made from the stored logic, and whose edits go back to it."""
