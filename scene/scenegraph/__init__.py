"""ScenegraphXML documents as Blender objects, and any scene as such documents."""
