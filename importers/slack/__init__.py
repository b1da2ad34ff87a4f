"""Slack conversations as documents, alike from an export and from the Web API."""
