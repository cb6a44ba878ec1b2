"""The floor: a build's three calls an item through AsyncOpenAI, storing and checking nothing.

Usage: python benchmarks/bare_client.py URL ITEMS CONCURRENCY
"""

import asyncio
import sys

from openai import AsyncOpenAI


async def main(url: str, items: int, concurrency: int) -> None:
    client = AsyncOpenAI(base_url=url, api_key="none")
    places = asyncio.Semaphore(concurrency)

    async def call(text: str) -> None:
        async with places:
            await client.chat.completions.create(model="simulated", messages=[{"role": "user", "content": text}])

    async def item(number: int) -> None:
        await call(f"draft {number}")
        await asyncio.gather(call(f"physical {number}"), call(f"other {number}"))

    await asyncio.gather(*map(item, range(items)))


asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
