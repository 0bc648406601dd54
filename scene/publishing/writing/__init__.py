"""The page's glTF: Blender's exporter writes the meshes, and the rest is added."""
