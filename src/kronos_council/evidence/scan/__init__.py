"""Scanning a user's code for uses of APIs that are deprecated or absent."""
