"""The `suchas` command."""

import signal
import sys

from suchas._suchas import command


def main() -> int:
    # Python's handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["suchas", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
