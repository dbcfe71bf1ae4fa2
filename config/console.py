import sys


def progress(message: str) -> None:
    """Tell the operator what is going on. Standard output is kept for a command's result."""
    print(message, file=sys.stderr, flush=True)
