"""The Slack bot. Listeners only queue a job and acknowledge; the worker does the rest."""
