"""Noise for mock judges that does not depend on the order in which calls arrive."""

import threading
import zlib
from collections import Counter

import numpy as np


class Draws:
    def __init__(self, seed=0):
        self._seed, self._asked, self._lock = seed, Counter(), threading.Lock()

    def of(self, text):
        """A generator that is new each time the text is asked about."""
        with self._lock:
            self._asked[text] += 1
            return np.random.default_rng([self._seed, zlib.crc32(text.encode()), self._asked[text]])
