"""A model on loopback that takes half a second, and the plainest loop that can put items to it.

The loop is `models.py URL JOBS`. It reads items.csv and writes out.jsonl.
"""

import asyncio
import csv
import json
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

_SECONDS = 0.5
_BODY = json.dumps(
    {
        "model": "m",
        "choices": [{"message": {"content": '{"total": "12.50"}'}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 200, "completion_tokens": 10},
    }
).encode()
_RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(_BODY), _BODY)


@contextmanager
def slow_model(requests):
    """Yields its URL. It must get exactly that many requests, and answers no more."""
    left = requests

    async def answer(reader, writer):
        nonlocal left
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                left -= 1
                if left < 0:
                    break
                await asyncio.sleep(_SECONDS)
                writer.write(_RESPONSE)
        writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(answer, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    loop.call_soon_threadsafe(server.close)
    assert left == 0


async def _plain_loop(url, jobs):
    import httpx

    items = csv.DictReader(Path("items.csv").read_text().splitlines())
    results, certificates = {}, httpx.create_ssl_context()

    async def job():
        # One client for all jobs would spend most of its time looking through its connections.
        async with httpx.AsyncClient(base_url=url, verify=certificates, timeout=60) as client:
            for item in items:
                message = {"role": "user", "content": f"Find the amount due in: {item['text']}"}
                response = await client.post("/chat/completions", json={"messages": [message]})
                result = json.loads(response.json()["choices"][0]["message"]["content"])
                assert result["total"] in item["text"]
                results[int(item["number"])] = result

    await asyncio.gather(*(job() for _ in range(jobs)))
    rows = (
        {"id": str(n), "state": "PASS", "tries": 1, "result": results[n]} for n in sorted(results)
    )
    Path("out.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    asyncio.run(_plain_loop(sys.argv[1], int(sys.argv[2])))
