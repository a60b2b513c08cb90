import io
import struct
from binascii import crc32

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchctl_worker import frames
from benchctl_worker.frames import ProtocolError, encode_frame, read_frame


def raw_frame(text):
    return frames.MAGIC + struct.pack("!III", len(text), 0, crc32(text)) + text


@given(st.dictionaries(st.text(), st.text() | st.integers()), st.binary())
def test_frames_come_back_as_written(header, payload):
    stream = io.BytesIO(encode_frame(header, payload) * 2)
    assert [read_frame(stream) for _ in range(3)] == [(header, payload), (header, payload), None]


def test_input_that_ends_within_a_frame_is_the_end_of_input():
    whole = encode_frame({"a": 1}, b"payload")
    assert all(read_frame(io.BytesIO(whole[:size])) is None for size in range(len(whole)))


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"Welcome to the Pi\n", "expected a message"),
        (frames.MAGIC + struct.pack("!III", 2, 2**32 - 1, 0), "over the limit"),
        (frames.MAGIC + struct.pack("!III", 2**31, 0, 0), "over the limit"),
        (encode_frame({}, b"samples").replace(b"samples", b"sampled"), "damaged"),
        (raw_frame(b"\x80\x04not json"), "not JSON"),
        (raw_frame(b"[" * 100_000), "not JSON"),
        (raw_frame(b"[1]"), "not a JSON object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_garbage_is_refused(data, complaint):
    with pytest.raises(ProtocolError, match=complaint):
        read_frame(io.BytesIO(data))


def test_output_before_and_between_frames_is_handed_over():
    stray = []
    stream = io.BytesIO(b"no newline" + frames.START + b"late\n" + encode_frame({"a": 1}))
    assert frames.skip_to_start(stream, stray.append)
    assert read_frame(stream, stray.append) == ({"a": 1}, b"")
    assert stray == [b"no newline", b"late\n"]


def test_endless_output_is_refused():
    with pytest.raises(ProtocolError, match="instead of a message"):
        frames.skip_to_start(io.BytesIO(b"y\n" * frames.MAX_STRAY))
