"""Workers for the tasks that a client waits for."""

import asyncio
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Any

from fastapi import HTTPException, Request

from milp.runtime.worker import Task, TaskFailed
from milp.service.settings import Limits
from milp.service.worker import POLL_SECONDS, LimitedWorker

POOL_SIZE = 2
MAX_WAITING = 256


class Pool:
    def __init__(self, limits: Limits, closing: threading.Event) -> None:
        self._limits, self._closing = limits, closing
        self._threads = ThreadPoolExecutor(POOL_SIZE)
        self._waiting = 0
        # Last in, first out: the second process starts only if the first is busy.
        self._idle: LifoQueue[LimitedWorker] = LifoQueue()
        for _ in range(POOL_SIZE):
            self._idle.put(LimitedWorker(self._closing))

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown()
        while not self._idle.empty():
            self._idle.get().close()

    def submit(self, task: Task, stop: threading.Event) -> Future[Any]:
        return self._threads.submit(self._call, task, stop)

    async def run(self, task: Task, request: Request) -> Any:
        """The task's value. The task is stopped if its client leaves."""
        if self._waiting >= MAX_WAITING:
            raise HTTPException(429, f"{MAX_WAITING} requests are waiting, which is the limit")
        stop = threading.Event()
        value = asyncio.wrap_future(self.submit(task, stop))
        self._waiting += 1
        try:
            while not (await asyncio.wait([value], timeout=POLL_SECONDS))[0]:
                if await request.is_disconnected():
                    stop.set()
            return value.result()
        finally:
            self._waiting -= 1

    def _call(self, task: Task, stop: threading.Event) -> Any:
        if stop.is_set():
            raise TaskFailed("stopped")
        worker = self._idle.get()
        try:
            return worker.run(task, self._limits.task_seconds, self._limits.max_memory, stop)
        finally:
            self._idle.put(worker)
