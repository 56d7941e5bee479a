"""A named cause, with its fix."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """Something a fit or a run noticed. A blocking finding keeps the result from being accepted."""

    code: str
    message: str
    advice: str = ""
    blocking: bool = False
