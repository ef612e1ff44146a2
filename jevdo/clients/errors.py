"""How a call to a model can fail. Each message is a plain clause about the endpoint: "it rejected the key"."""


class ModelError(Exception):
    """There is no answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.calls = 0
        """The requests that were made in vain."""


class Transient(ModelError):
    """Another try may work."""

    def __init__(self, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(message, status)
        self.retry_after = retry_after


class BadAnswer(ModelError):
    """There is an answer, but not to what was asked."""
