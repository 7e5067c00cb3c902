"""Storing and fetching visits, with their photos, results, reports and diagnoses."""
