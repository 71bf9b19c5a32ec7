"""Messages from names and from bytes."""

from collections.abc import Iterable, Mapping

from mavloom import _core
from mavloom.dialect import DialectLike, as_dialect
from mavloom.errors import InvalidDataError

Message = _core.Message
BytesLike = bytes | bytearray | memoryview


class Decoder:
    """Finds the messages in a stream of bytes, however it is cut into blocks.

    It steps over damage and unknown messages, and counts them. It checks no signature.
    """

    def __init__(self, *, dialect: DialectLike = None) -> None:
        self._core = _core.Decoder(as_dialect(dialect))

    def feed(self, data: BytesLike) -> list[Message]:
        """Returns the messages that these bytes complete."""
        return self._core.feed(memoryview(data).tobytes(), is_last=False)

    def finish(self) -> list[Message]:
        """Ends the stream, and returns the messages that were waiting behind a cut frame."""
        return self._core.feed(b"", is_last=True)

    @property
    def skipped_bytes(self) -> int:
        """How many bytes were noise or damaged frames."""
        return self._core.skipped_bytes

    @property
    def unknown_frames(self) -> int:
        """How many frames held a message that the dialect lacks, or defines differently."""
        return self._core.unknown_frames

    def __repr__(self) -> str:
        return (
            f"<mavloom.Decoder: {self.skipped_bytes} bytes skipped, "
            f"{self.unknown_frames} unknown frames>"
        )


def decode(data: BytesLike, *, dialect: DialectLike = None) -> list[Message]:
    """Returns the messages of one or more whole frames.

    It raises `InvalidDataError` if the bytes hold anything else. A `Decoder` steps over that.
    """
    decoder = Decoder(dialect=dialect)
    messages = decoder.feed(data) + decoder.finish()
    if decoder.skipped_bytes:
        raise InvalidDataError(
            f"{decoder.skipped_bytes} bytes are no whole frame with a good checksum: "
            "a Decoder steps over damage"
        )
    if decoder.unknown_frames:
        raise InvalidDataError(
            f"{decoder.unknown_frames} frames hold an unknown message: give its XML as dialect="
        )
    return messages


def as_message(
    dialect: _core.Dialect, given: Message | str, fields: Mapping[str, object]
) -> Message:
    """Turns the arguments of a `send` into a message."""
    if isinstance(given, str):
        return _core.compose_message(dialect, given, dict(fields))
    if not isinstance(given, Message):
        raise TypeError(f"send takes a Message or its name, not {type(given).__name__}")
    if fields:
        raise TypeError("send takes fields only with a message's name")
    return given


def ids_of(dialect: _core.Dialect, names: Iterable[str]) -> list[int]:
    """The ids of these messages. An unknown name raises `MissingKeyError`."""
    ids = []
    for name in names:
        if not isinstance(name, str):
            raise TypeError(f"give each message's name as a str of its own, not {name!r}")
        ids.append(_core.message_id(dialect, name))
    return ids
