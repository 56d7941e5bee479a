"""Launch's own words for a failure hide ours. The log file still gets them."""

import logging
import re

import launch.logging

_CAUGHT = "Caught exception in launch (see debug for traceback): "
# Our nodes give these statuses after they have printed the cause.
_REPORTED = re.compile(r"process has died .*exit code [123], .*/(auto_calibrate|ft_payload_\w+)/")


def plain_failures() -> None:
    """Keep "process has died" and "caught exception" off the screen when we have named a cause."""
    launch.logging.launch_config.get_screen_handler().addFilter(_worth_showing)


def _worth_showing(record: logging.LogRecord) -> bool:
    record.msg = str(record.msg).removeprefix(_CAUGHT)
    return not _REPORTED.match(record.msg)
