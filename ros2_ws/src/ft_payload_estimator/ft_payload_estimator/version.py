"""The release number of both packages, and the version of the files that they write."""

from ft_payload_estimator.errors import InputError

__version__ = "0.2.0"
FORMAT = 1


def check_format(stated: object, where: str) -> None:
    """Refuse a file whose ``format`` key, found at ``where``, is not one that this release reads.

    Args:
        stated: The key's value. Pass `FORMAT` for a file that may leave the key out.
        where: The file and line, for the message.
    """
    if isinstance(stated, bool) or not isinstance(stated, int | float):
        problem = f"format must be a number, not {stated!r}"
        raise InputError(problem, where=where, advice=f"Write 'format: {FORMAT}'.")
    if stated != FORMAT:
        raise InputError(
            f"has format {stated}, and this release reads format {FORMAT}",
            where=where,
            advice="If a newer auto_calibrate wrote the file, update this one.",
        )
