"""OGRE meshes, skeletons and material scripts."""
