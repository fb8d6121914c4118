"""A worker process: it runs the tasks that arrive on its connection, one at a time."""

import logging
import os
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from milp.core.errors import InputError, VerificationError
from milp.service.messages import STOP, Channel, Outcome, Task, TaskFailed

# Below the server, so that it answers at once while every core is solving.
NICENESS = 5
_THREAD_EXIT_SECONDS = 0.1


def main(connection: Connection) -> None:
    os.nice(NICENESS)
    tasks: SimpleQueue[tuple[Task, Channel] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(connection, tasks), daemon=True).start()
    residents = set(threading.enumerate())
    with suppress(BrokenPipeError):
        for task, channel in iter(tasks.get, None):
            value = _attempt(task, channel)
            for thread in set(threading.enumerate()) - residents:
                thread.join(_THREAD_EXIT_SECONDS)
            connection.send(Outcome(value, spent=threading.active_count() > len(residents)))


def _listen(connection: Connection, tasks: "SimpleQueue[tuple[Task, Channel] | None]") -> None:
    stop = threading.Event()
    with suppress(EOFError, OSError):
        while True:
            message = connection.recv()
            if message == STOP:
                stop.set()
            else:
                stop = threading.Event()
                tasks.put((message, Channel(stop, connection.send)))
    tasks.put(None)


def _attempt(task: Task, channel: Channel) -> Any:
    try:
        return task(channel)
    except InputError as error:
        return InputError(str(error))
    except VerificationError as error:
        return TaskFailed(str(error))
    except MemoryError:
        return InputError("the server has too little memory for this")
    except Exception as error:
        logging.getLogger("milp").exception("a task failed")
        return TaskFailed(f"internal error ({type(error).__name__}): see the server's log")


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
