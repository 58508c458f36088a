"""Random numbers as functions of (seed, stream, position), with no state to save."""

import zlib

import numpy as np


def stream(seed: int, name: str, position: int = 0) -> np.random.Generator:
    """Streams are independent, so two methods under one seed meet the same noise and tests."""
    return np.random.default_rng([zlib.crc32(name.encode()), position, seed])
