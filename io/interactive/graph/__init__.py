"""A KHR_interactivity graph, written as statements and expressions. It knows nothing of worlds."""
