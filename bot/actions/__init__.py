"""What more than one surface offers, written once."""
