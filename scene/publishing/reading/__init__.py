"""What a scene draws, and how that moves."""
