"""Lowers a query to factors, validates it, plans, eliminates, and records the steps."""
