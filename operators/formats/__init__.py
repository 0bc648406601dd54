"""File > Import and Export, with a module for each format."""
