"""Findings for people and for programs: text, Markdown, CSV, JSON, charts and the HTML page."""
