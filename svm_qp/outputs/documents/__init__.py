"""Blocks as files: Markdown, notebook, LaTeX, HTML, DOCX and PDF."""
