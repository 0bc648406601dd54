"""What Cycles and Blender's colour management work out for a page."""
