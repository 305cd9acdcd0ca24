"""Render executed notebooks as a website with Jupyter Book, and the website as one PDF.

- `staging` writes Jupyter Book's source directory.
- `sphinx_extension` customizes the HTML. It uses `mathml` for formulas, and `search_index`.
- `site_pages` parses the pages of a built site.
- `print_page` joins those into one HTML document, which `pdf` prints with Chromium.
"""
