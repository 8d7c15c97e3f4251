"""Real servers, each in a process of its own on loopback."""

import socket
import subprocess
import urllib.request
from contextlib import contextmanager

from tenacity import retry, stop_after_delay, wait_fixed


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(command, health_address, **options):
    process = subprocess.Popen(command, **options)
    try:
        retry(stop=stop_after_delay(240), wait=wait_fixed(0.2))(urllib.request.urlopen)(
            health_address
        )
        yield process
    finally:
        process.kill()
        process.wait()
