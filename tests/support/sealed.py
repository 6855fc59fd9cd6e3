"""Runs a command in a network namespace that has only loopback, and tells what it tried to reach.

The namespace's name server is ours. It notes each name and resolves none, so native libraries are seen too.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

import pytest

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_DNS_HEADER_BYTES, _NO_SUCH_NAME = 12, b"\x81\x83"
_ENTER = 'mount --bind "$1/resolv.conf" /etc/resolv.conf && mount --bind "$1/nsswitch.conf" /etc/nsswitch.conf'


def traces_of(code, folder, **variables):
    """Runs Python code with an empty home. Skips the test where namespaces cannot be made.

    Returns the names that were looked up, the count of packets with no route, and the files left in the home.
    """
    (folder / "resolv.conf").write_text("nameserver 127.0.0.1\n")
    (folder / "nsswitch.conf").write_text("hosts: files dns\n")
    (home := folder / "home").mkdir()
    enter = [
        "unshare",
        "--map-root-user",
        "--net",
        "--mount",
        "sh",
        "-c",
        f'{_ENTER} && shift && exec "$@"',
        "-",
        folder,
    ]
    try:
        subprocess.run([*enter, "true"], check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"No network namespace can be made here: {getattr(error, 'stderr', error)}")
    # No other variable is passed on: onnxruntime keeps quiet by itself if it sees one of a CI service's.
    environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "PYTHONPATH": str(Path(__file__).parents[2])}
    environment |= {"PYTHONPYCACHEPREFIX": sys.pycache_prefix or "", **variables}
    command = [*enter, sys.executable, "-m", __name__, sys.executable, "-c", code]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    files = [str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()]
    return json.loads(done.stdout.splitlines()[-1]) | {"files": files}


def _note_names(server, names):
    while True:
        query, sender = server.recvfrom(4096)
        labels, rest = [], query[_DNS_HEADER_BYTES:]
        while length := rest[0]:
            labels.append(rest[1 : 1 + length].decode())
            rest = rest[1 + length :]
        names.add(".".join(labels))
        server.sendto(query[:2] + _NO_SUCH_NAME + query[4:], sender)


def _unrouted_packets():
    titles, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(counts[titles.index("OutNoRoutes")])


def _watch(command):
    names, server = set(), socket.socket(type=socket.SOCK_DGRAM)
    fcntl.ioctl(server, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    server.bind(("127.0.0.1", 53))
    threading.Thread(target=_note_names, args=(server, names), daemon=True).start()
    subprocess.run(command, check=True)
    print(json.dumps({"names": sorted(names - {socket.gethostname()}), "unrouted": _unrouted_packets()}))


if __name__ == "__main__":
    _watch(sys.argv[1:])
