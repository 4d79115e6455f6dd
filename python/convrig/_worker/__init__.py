"""The process that a Python kernel lives in. Guards, timing and verdicts stay in C."""
