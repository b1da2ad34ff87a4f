"""The domain types and the database. All SQL lives here."""
