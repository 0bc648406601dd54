"""What the panels show and the operators change."""
