import traceback


def without_message(error: BaseException) -> str:
    """An error's type and frames. Its message may quote a record, which has no place in a log."""
    return f"{type(error).__name__}:\n{''.join(traceback.format_tb(error.__traceback__))}"
