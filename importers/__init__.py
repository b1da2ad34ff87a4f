"""Outside material becomes documents, and documents become records."""
