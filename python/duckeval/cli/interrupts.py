"""Ctrl-C, at once. Python hears of a signal only between DuckDB's tasks, and one sort can take many seconds."""

import os
import signal
import socket
import sys
import threading

from .. import scratch

SIGNALS = (signal.SIGINT, signal.SIGTERM)


def stop_on_signal() -> None:
    """From here on, a thread ends the process on a signal. Nothing is lost: inputs are only read."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())
    for number in SIGNALS:
        signal.signal(number, lambda *_: None)

    def watch() -> None:
        with sender, receiver:
            while (number := receiver.recv(1)[0]) not in SIGNALS:
                pass
            scratch.remove_all()
            erase_bar_and_show_cursor = b"\r\x1b[2K\x1b[?25h" if sys.stderr.isatty() else b""
            os.write(sys.stderr.fileno(), erase_bar_and_show_cursor + b"Stopped.\n")
            os._exit(128 + number)

    threading.Thread(target=watch, daemon=True).start()
