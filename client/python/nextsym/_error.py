class Error(Exception):
    """A refusal. `code` is one of the protocol's, such as "not_found", or "unavailable"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message
