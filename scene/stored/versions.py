"""The version of what Worldcue stores in a .blend."""

# Of everything that Worldcue stores in a .blend. Raise it with each change, and add a migration.
FORMAT_VERSION = 1
