"""Changes a page's glTF so that it stands alone, and a graph can move, hide and paint it."""
