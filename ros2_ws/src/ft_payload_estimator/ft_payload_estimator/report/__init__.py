"""A result for people: the terminal summary and the HTML page."""

from ft_payload_estimator.report.page import render_report
from ft_payload_estimator.report.summary import (
    calibration_table,
    print_calibration,
    print_findings,
    print_validation,
    values,
)

__all__ = [
    "calibration_table",
    "print_calibration",
    "print_findings",
    "print_validation",
    "render_report",
    "values",
]
