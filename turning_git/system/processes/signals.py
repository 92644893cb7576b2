"""The signals that ask a long-running command to stop in good order."""

import signal


def stop_signals() -> list[signal.Signals]:
    """Ctrl-C, SIGTERM and a closed terminal, unless `nohup` has ruled that one out."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]
