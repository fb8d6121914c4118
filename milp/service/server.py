"""Running the service until it is told to stop."""

import logging
import signal
import socket
import threading
from contextlib import suppress

import uvicorn

from milp.core.errors import InputError
from milp.service.app import application
from milp.service.parts import running_service
from milp.service.settings import Settings

_BACKLOG = 2048
_SHUTDOWN_SECONDS = 1
_KEEP_ALIVE_SECONDS = 75


class _Server(uvicorn.Server):
    """Tells waiting requests to end, where uvicorn would break them off."""

    def __init__(self, config: uvicorn.Config, stopping: threading.Event) -> None:
        super().__init__(config)
        self._stopping = stopping

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()
        await super().shutdown(sockets)


def serve(settings: Settings) -> None:
    # uvicorn raises the signal again once it has stopped. This way the workers are wound up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listener(settings) as listener,
        running_service(settings) as service,
    ):
        config = uvicorn.Config(
            application(service),
            backlog=_BACKLOG,
            lifespan="off",
            log_level="warning",
            proxy_headers=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            ws="none",
        )
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        logging.getLogger("milp").info(
            "serving on http://%s:%d, with jobs in %s (Ctrl-C stops it)",
            host,
            listener.getsockname()[1],
            settings.data,
        )
        _Server(config, service.stopping).run([listener])


def _listener(settings: Settings) -> socket.socket:
    """Made here, so that a port in use gets one line, and port 0 can be reported."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen: {error.strerror or error}") from None
    # Connections inherit this. Without it, every answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
