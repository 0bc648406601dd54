"""What stands over the view during Play: where it lies, and what a click or a key does to it."""
