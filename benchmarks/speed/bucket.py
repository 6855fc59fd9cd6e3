"""A stand-in for S3 on loopback. Its one bucket seems to hold any number of files, which are made when asked for."""

import hashlib
import os
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ROOT = "s3a://lake/in"
# As S3 gives them.
_KEYS_PER_ANSWER = 1000
_MODIFIED = "2026-01-01T00:00:00.000Z", "Thu, 01 Jan 2026 00:00:00 GMT"


@contextmanager
def serving(content: bytes, count: int, before_last_keys: Callable[[], None]) -> Iterator[dict[str, str]]:
    """Serves `count` copies of a PDF under ROOT, and gives the settings with which Spark reaches only this server."""
    keys = sorted(f"in/{hashlib.sha256(b'%d' % number).hexdigest()[:16]}.pdf" for number in range(count))
    size = len(content) + len(keys[0]) + 1

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            key, query = url.path.removeprefix("/lake").strip("/"), dict(parse_qsl(url.query))
            if not key:
                self._send(200, self._listing(query).encode())
            elif key.endswith(".pdf"):
                first, _, last = self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")
                self._send(200, (content + b"%" + key.encode())[int(first) : int(last or size) + 1])
            else:
                self._send(404, b"")

        do_HEAD = do_GET

        def _listing(self, query: dict[str, str]) -> str:
            prefix, most = query.get("prefix", ""), min(int(query.get("max-keys", _KEYS_PER_ANSWER)), _KEYS_PER_ANSWER)
            first = max(bisect_left(keys, prefix), bisect_right(keys, query.get("continuation-token", "")))
            some = [key for key in keys[first : first + most] if key.startswith(prefix)]
            has_more = len(some) == most and first + most < count
            if first and not has_more:
                before_last_keys()
            facts = f'<LastModified>{_MODIFIED[0]}</LastModified><ETag>"1"</ETag><Size>{size}</Size>'
            return (
                f"<ListBucketResult><KeyCount>{len(some)}</KeyCount><IsTruncated>{str(has_more).lower()}</IsTruncated>"
                + (f"<NextContinuationToken>{some[-1]}</NextContinuationToken>" if has_more else "")
                + "".join(f"<Contents><Key>{key}</Key>{facts}</Contents>" for key in some)
                + "</ListBucketResult>"
            )

        def _send(self, status: int, body: bytes) -> None:
            self.send_response(status)
            for name, value in {"Content-Length": len(body), "Last-Modified": _MODIFIED[1], "ETag": '"1"'}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {
            "endpoint": f"http://127.0.0.1:{server.server_port}",
            "endpoint.region": "us-east-1",
            "path.style.access": "true",
            "access.key": "stand-in",
            "secret.key": "stand-in",
            "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        }
        try:
            yield {f"spark.hadoop.fs.s3a.{name}": value for name, value in settings.items()}
        finally:
            server.shutdown()
