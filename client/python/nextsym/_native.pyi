from typing import Any

VERSION: str

class Link:
    def __init__(self, endpoint: str | None, secret_file: str | None, server_file: str | None,
                 milliseconds: int = 0, /) -> None:
        """A timeout of 0 is the library's own, and a negative one is for ever."""
    def call(self, op: str, fields: dict[str, Any], /) -> dict[str, Any]:
        """Sends a request and waits for its reply, without the GIL."""
    def close(self) -> None: ...

def packed_size(value: object, /) -> int:
    """The bytes that it would take in a request."""
