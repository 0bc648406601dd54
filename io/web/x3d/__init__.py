"""A world as an X3D or VRML97 scene."""
