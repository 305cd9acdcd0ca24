"""Styling, layout and export of matplotlib figures.

`canvas` has the shared style and drawing functions. `export` renders each figure twice: at the
page's width, and in the narrow layout of `phone`. `layout` and `ticks` fit the text to each width,
and `figure_html` embeds the images in HTML.
"""
