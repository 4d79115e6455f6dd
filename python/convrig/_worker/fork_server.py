"""Forks the workers, once it has imported their frameworks. See runner/worker/fork_server.h."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import os
import re
import select
import struct
import sys
import traceback
import warnings
from pathlib import Path
from typing import NoReturn

from .._kernel import FRAMEWORKS
from .hooks import Worker

SOCKET = 3
PATH_MAX = 4096


def frameworks_named_in(path: str) -> list[str]:
    try:
        text = Path(path).read_bytes()
    except OSError:
        return []  # the worker reports it
    names = re.findall(rb"^(?:import|from)\s+(\w+)", text, re.MULTILINE)
    return [name for name in FRAMEWORKS if name.encode() in names]


def import_quietly(names: list[str]) -> None:
    for name in names:
        with contextlib.suppress(Exception):  # the worker tries again, and reports it
            importlib.import_module(name)
    # Collections then neither take long in a timed call nor copy the server's pages.
    gc.freeze()


def be_worker(library: ctypes.CDLL, socket: int, report_imports: int) -> NoReturn:
    try:
        os.dup2(socket, SOCKET)
        os.close(socket)
        # The first request comes when this process has become the program's child.
        select.select([SOCKET], [], [])
        worker = Worker(report_imports)
        library.convrig_serve(ctypes.byref(worker.hooks))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def fork_worker(library: ctypes.CDLL, socket: int, report_imports: int) -> bytes:
    """Returns the worker's pid, packed. Its parent has ended by then."""
    reader, writer = os.pipe()
    with warnings.catch_warnings():
        # About BLAS's idle threads, which it starts again after a fork.
        warnings.simplefilter("ignore", DeprecationWarning)
        parent = os.fork()
    if parent == 0:
        pid = os.fork()
        if pid == 0:
            os.close(reader)
            os.close(writer)
            be_worker(library, socket, report_imports)
        os.setpgid(pid, pid)
        os.write(writer, struct.pack("i", pid))
        os._exit(0)
    os.close(writer)
    os.close(socket)
    os.waitpid(parent, 0)
    with open(reader, "rb") as pipe:
        return pipe.read()


def main() -> NoReturn:
    library = ctypes.CDLL(sys.argv[1])
    os.set_inheritable(SOCKET, False)
    # A file may import its framework indirectly, so workers say here which they have needed.
    imports, report_imports = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    path = ctypes.create_string_buffer(PATH_MAX)
    while (socket := library.convrig_receive_worker(path)) >= 0:
        names = frameworks_named_in(os.fsdecode(path.value))
        with contextlib.suppress(BlockingIOError):
            names += os.read(imports, 1 << 16).decode().split()
        import_quietly(names)
        os.write(SOCKET, fork_worker(library, socket, report_imports))
    os._exit(0)
