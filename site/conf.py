"""Sphinx settings. `steelviz site` adds the lessons' pages and the player's files, then builds."""

project = "steelviz"
extensions = ["myst_parser", "sphinxcontrib.katex"]
myst_enable_extensions = ["attrs_block", "dollarmath"]
myst_heading_anchors = 3

html_theme = "furo"
html_title = "steelviz"
html_static_path = ["static"]
html_css_files = ["steelviz.css"]
html_favicon = "static/icon.svg"
html_copy_source = False
html_show_copyright = False
html_show_sphinx = False
html_use_index = False
html_show_search_summary = False  # Sphinx fetches them, which fails on file://. Ours come from site.js.
templates_path = ["templates"]
katex_css_path = "katex/katex.min.css"
