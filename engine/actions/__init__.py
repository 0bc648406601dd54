"""What each kind of action does, and the controls."""
