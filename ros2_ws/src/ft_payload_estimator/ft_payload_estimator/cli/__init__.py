"""The ft-payload command."""
