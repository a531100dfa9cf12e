"""Runs a worksheet, writes its report, and grades a class."""
