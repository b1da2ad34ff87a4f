"""Finding the decisions in a document, and checking their receipts."""
