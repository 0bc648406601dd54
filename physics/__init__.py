"""Bodies, joints, contacts, distances and the avatar: the only user of Rapier."""
