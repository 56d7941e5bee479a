"""HTML and SVG elements in which any plain string stays text."""

import re
from html import escape


class Markup(str):
    """Finished markup. Only `tag` makes it from a user's text."""


def tag(name: str, *children: object, **attributes: object) -> Markup:
    """An element. ``class_`` gives ``class``, and ``aria_label`` gives ``aria-label``."""
    opening = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_text(value)}"'
        for key, value in attributes.items()
    )
    inside = "".join(c if isinstance(c, Markup) else _text(c) for c in children)
    return Markup(f"<{name}{opening}>{inside}</{name}>")


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.1f}"  # a coordinate: figures are formatted before they come here
    return escape(re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", "\ufffd", str(value)))
