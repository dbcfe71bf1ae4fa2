"""Who is running a command on the install."""

import os
import pwd


def account_name() -> str:
    try:
        return pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # a container may run under a number with no name
        return f"uid {os.getuid()}"
