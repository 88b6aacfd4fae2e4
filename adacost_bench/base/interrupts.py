"""What stops a command from outside: Ctrl-C, or running out of memory."""

OUT_OF_MEMORY = (
    "There is not enough memory. Use fewer rows or columns, or a machine with more memory."
)


def raise_if_interrupt(error: BaseException) -> None:
    """numba reports a Ctrl-C that arrives during a kernel as a SystemError with that cause."""
    cause: BaseException | None = error
    while cause is not None:
        if isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        cause = cause.__cause__ or cause.__context__
