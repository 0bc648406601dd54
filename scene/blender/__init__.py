"""What Blender lacks, or differs in between versions. It knows nothing of logic."""
