"""Problems as proposals: one template for each kind of cure; and the brief for a model."""
