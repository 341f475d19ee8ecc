"""The review page: one HTML file that needs nothing else.

`content.py` gathers what it shows, with one module for each view. `texts.py` stores the files that it compares.
`document.py` joins both with the script and style of `templates/review/`, which build the views in the browser.
"""

from syncbot.report.page.document import render_page

__all__ = ["render_page"]
