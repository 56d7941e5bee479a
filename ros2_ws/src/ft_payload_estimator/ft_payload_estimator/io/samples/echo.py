"""The output of ``ros2 topic echo`` or ``rostopic echo``, as a CSV table."""

import re

_FIELD = re.compile(r"( *)(\w+):(?: +(.*?))? *")
_START = re.compile(r"^(header|force|orientation|position|layout): *$", re.MULTILINE)


def is_echo(text: str) -> bool:
    """Does it start with messages, each ended by ``---``?"""
    return bool(_START.search(text, 0, 1000)) and "\n---" in text[:10_000]


def echo_as_csv(text: str) -> str:
    """Turn each message into a row on the line of its ``---``, so that line numbers still hold.

    The header takes the place of the first line. A last message without ``---`` becomes a row on
    a line of its own: a short one, if it was cut off.
    """
    fields: dict[str, str] = {}
    path: list[str] = []
    rows = [*text.removesuffix("\n").split("\n"), "---"]
    for index, line in enumerate(map(str.rstrip, rows)):
        rows[index] = ""
        if line == "---" and fields:
            rows[0] = rows[0] or ",".join(fields)
            rows[index], fields = ",".join(fields.values()), {}
        elif match := _FIELD.fullmatch(line):
            path[len(match[1]) // 2 :] = [match[2]]
            if match[3]:
                fields[".".join(path)] = "" if match[2].endswith("frame_id") else match[3]
        elif line.startswith("- ") and path:
            fields[f"{'.'.join(path)}.{len(fields)}"] = line[2:]
    return "\n".join(rows)
