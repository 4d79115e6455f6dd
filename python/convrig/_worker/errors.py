"""An exception as one line for a row, with the user's part of its traceback."""

from __future__ import annotations

import os
import sys
import traceback

from .sources import is_users

LONGEST_MESSAGE = 400
MOST_FRAMES = 4


def users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Innermost first. A compiler may wrap the exception that has the kernel's own line."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in reversed(frames) if is_users(frame.filename)]
    cause = error.__cause__
    return (users_frames(cause) if cause and cause.__cause__ is not error else []) + own


def describe(error: BaseException) -> str:
    message = " ".join(str(error).split())
    if len(message) > LONGEST_MESSAGE:  # compilers put the cause last
        message = f"{message[: LONGEST_MESSAGE // 2]} ... {message[-LONGEST_MESSAGE // 2 :]}"
    text = type(error).__name__ + (f": {message}" if message else "")
    for depth, frame in enumerate(users_frames(error)[:MOST_FRAMES]):
        place = f"{os.path.basename(frame.filename)}:{frame.lineno} in {frame.name}"
        text += f", called from {place}" if depth else f", at {place}"
        if not depth and frame.line:
            text += f" (`{frame.line[:100]}`)"
    if isinstance(error, ModuleNotFoundError):
        text += f"; this Python is {sys.executable}, and CONVRIG_PYTHON names another"
    return text
