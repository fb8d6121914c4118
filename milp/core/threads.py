"""Running the parts of a method side by side."""

import threading
from collections.abc import Callable, Sequence

from milp.core.run import Run


def side_by_side(run: Run, tasks: Sequence[Callable[[], object]]) -> None:
    """Run each task in a thread of its own. The first failure stops the run and is raised here.

    The threads are daemons, unlike a pool's, so that a late kernel cannot hold up the exit.
    """
    failures: list[BaseException] = []

    def guarded(task: Callable[[], object]) -> None:
        try:
            task()
        except BaseException as failure:
            failures.append(failure)
            run.stop("interrupted")

    threads = [threading.Thread(target=guarded, args=(task,), daemon=True) for task in tasks[1:]]
    for thread in threads:
        thread.start()
    guarded(tasks[0])
    for thread in threads:
        thread.join()
    if failures:
        raise failures[0]
