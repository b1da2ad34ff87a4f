"""One search, over records and over the lines of documents."""
