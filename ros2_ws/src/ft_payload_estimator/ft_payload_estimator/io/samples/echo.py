"""The output of ``ros2 topic echo`` or ``rostopic echo``, as the lines of a CSV table."""

import re
from collections.abc import Iterable, Iterator

_FIELD = re.compile(r"( *)(\w+):(?: +(.*?))? *")
_START = re.compile(r"(header|force|orientation|position|layout): *")


def is_echo(lines: list[str]) -> bool:
    """Do the first lines hold messages, each ended by ``---``?"""
    return "---" in map(str.rstrip, lines[:100]) and any(
        _START.fullmatch(line) for line in lines[:10]
    )


def echo_as_csv(blocks: Iterable[list[str]]) -> Iterator[list[str]]:
    """Turn each message into a row on the line of its ``---``, so that line numbers still hold.

    The header takes the place of the first line. A last message without ``---`` becomes a row on
    a line of its own: a short one, if it was cut off.
    """
    fields: dict[str, str] = {}
    path: list[str] = []
    headed = False
    for block in blocks:
        rows = [""] * len(block)
        for index, line in enumerate(map(str.rstrip, block)):
            if line == "---" and fields:
                if not headed:
                    rows[0], headed = ",".join(fields), True
                rows[index], fields = ",".join(fields.values()), {}
            elif match := _FIELD.fullmatch(line):
                path[len(match[1]) // 2 :] = [match[2]]
                if match[3]:
                    fields[".".join(path)] = "" if match[2].endswith("frame_id") else match[3]
            elif line.startswith("- ") and path:
                fields[f"{'.'.join(path)}.{len(fields)}"] = line[2:]
        yield rows
    if fields:
        yield [",".join(fields.values())]
