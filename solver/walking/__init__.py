"""Where the avatar can get to, in a world with a Start."""
