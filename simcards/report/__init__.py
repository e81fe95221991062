"""Lays out whatever findings it is given: text, Markdown, CSV, JSON, charts and the page. It knows no study or game."""
