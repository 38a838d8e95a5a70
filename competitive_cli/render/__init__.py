"""Reports and rows as text, JSON, CSV, Markdown, HTML and pictures."""
