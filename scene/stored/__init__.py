"""What a .blend holds of Worldcue, with its version."""
