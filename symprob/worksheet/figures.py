"""Plots for the HTML report, embedded so that the file works offline."""

from symprob.worksheet.entries import Entry


def figure_of(entry: Entry) -> str:
    return ""
