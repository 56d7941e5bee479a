"""A result for people: the terminal summary and the HTML page."""

from ft_payload_estimator.report.digits import rounded, with_interval
from ft_payload_estimator.report.page import render_report
from ft_payload_estimator.report.summary import (
    calibration_table,
    print_calibration,
    print_findings,
    print_validation,
    printable,
    values,
)

__all__ = [
    "calibration_table",
    "print_calibration",
    "print_findings",
    "print_validation",
    "printable",
    "render_report",
    "rounded",
    "values",
    "with_interval",
]
