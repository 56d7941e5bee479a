"""The report: one self-contained HTML file."""

from ft_payload_estimator.files.report.page import render_report

__all__ = ["render_report"]
