"""Tasks for the tests of workers. A child process has to import them by name."""

import os
import time


def chatter(reports, channel):
    print("printing must not disturb the messages", flush=True)
    for report in reports:
        channel.progress(report)
    return os.getpid()


def fail(error, channel):
    raise error


def until_stopped(channel):
    channel.progress("begun")
    return channel.stop.wait(600) and "wound up"


def deaf(channel):
    channel.progress(os.getpid())
    time.sleep(600)
