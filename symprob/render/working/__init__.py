"""From the records that the engine kept to the steps of a model solution."""
