"""The one server that every harness calls: Chat Completions on loopback, after a fixed latency.

It prints its URL. GET /stats gives the calls since the last such request, and when the first and last were.
"""

import asyncio
import json
import sys
import time

# TextArena reads the brackets, and the others read the tag.
MESSAGE = {"role": "assistant", "content": "I will put in a little: [5]\n<answer>5</answer>"}
REPLY = {
    "id": "1",
    "object": "chat.completion",
    "created": 0,
    "model": "m",
    "choices": [{"index": 0, "message": MESSAGE, "finish_reason": "stop"}],
    "usage": {"prompt_tokens": 600, "completion_tokens": 12, "total_tokens": 612},
}


def response(body):
    text = json.dumps(body)
    head = f"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {len(text)}"
    return f"{head}\r\n\r\n{text}".encode()


async def main(latency):
    reply, times = response(REPLY), []

    async def serve(reader, writer):
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                if head.startswith(b"get"):
                    first, last = (times[0], times[-1] + latency) if times else (None, None)
                    writer.write(response({"calls": len(times), "first": first, "last": last}))
                    times.clear()
                    continue
                await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
                times.append(time.time())
                await asyncio.sleep(latency)
                writer.write(reply)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", 0, backlog=4096)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", flush=True)
    await server.serve_forever()


asyncio.run(main(float(sys.argv[1])))
