"""Making races between threads likely enough to show in a test."""

import sys
from concurrent.futures import ThreadPoolExecutor


def map_interleaved(function, items, threads, interval):
    """The function's results, from threads that switch every `interval` seconds."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(interval)
    try:
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(function, items))
    finally:
        sys.setswitchinterval(usual)
