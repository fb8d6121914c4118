"""The memo's records in a checkpoint. Each is read back when its set is next met.

A record's bounds change often and are small. Its points, splits and lemmas are large, so they are
an entry of their own, which is written again only when it has changed.
"""

import pickle
from collections.abc import Iterable
from dataclasses import replace

from milp.branching.records import Branching, Record
from milp.runtime.checkpoint import Checkpoint
from milp.runtime.release import release

BOUNDS, BULK, STORED = b"b", b"B", b"stored"


class SavedRecords:
    """A search for a proof reads only records that have their grounds. Any other reads both kinds.

    The checkpoint gives out only what this user's own runs have signed, so it can be unpickled.
    """

    def __init__(self, checkpoint: Checkpoint, part: tuple[int, ...], with_proof: bool) -> None:
        self._checkpoint = checkpoint
        # Another release may lay its records out otherwise, and a run may have several searches.
        search = f"{release()} {part} ".encode()
        proved, plain = search + b"p", search + b"s"
        self._prefixes = [proved] if with_proof else [plain, proved]
        self._stages: dict[bytes, object] = {}

    def proof_bytes(self) -> int:
        return int(self._checkpoint.get(self._prefixes[0] + STORED) or 0)

    def restore(self, record: Record) -> int | None:
        """Fill in a new record. Returns the bytes of its bulk, or None if it was not saved."""
        for prefix in self._prefixes:
            if saved := self._checkpoint.get(prefix + record.key + BOUNDS):
                record.bounds, schedule = pickle.loads(saved)
                record.schedule = schedule
                if bulk := self._checkpoint.get(prefix + record.key + BULK):
                    record.grounds, schedule.branching, schedule.unfinished = pickle.loads(bulk)
                    if prefix == self._prefixes[0]:
                        self._stages[record.key] = _stage(record)
                return len(bulk or b"")
        return None

    def store(self, records: Iterable[Record], stored_bytes: int) -> None:
        """All at once, since the bound of one rests on those of others."""
        entries: dict[bytes, bytes | None] = {self._prefixes[0] + STORED: b"%d" % stored_bytes}
        for record in records:
            name, schedule, stage = self._prefixes[0] + record.key, record.schedule, _stage(record)
            at_rest = replace(schedule, branching=None, unfinished=None, busy=False, visitors=0)
            entries[name + BOUNDS] = pickle.dumps((record.bounds, at_rest))
            if stage != self._stages.get(record.key):
                bulk = record.grounds, schedule.branching, schedule.unfinished
                entries[name + BULK] = pickle.dumps(bulk, 5) if stage else None
                self._stages[record.key] = stage
        self._checkpoint.put(entries)

    def remove(self, record: Record) -> None:
        self._stages.pop(record.key, None)
        name = self._prefixes[0] + record.key
        self._checkpoint.put({name + BOUNDS: None, name + BULK: None})


def _stage(record: Record) -> object:
    """It changes whenever the bulk does, and is None if there is none."""
    grounds, schedule = record.grounds, record.schedule
    stage = (
        [lemma.bound for lemma in grounds.lemmas.values()],
        _branching_stage(grounds.branching),
        _branching_stage(schedule.branching),
        schedule.unfinished and [schedule.unfinished[1].lemma.bound],
    )
    return stage if any(stage) else None


def _branching_stage(branching: Branching | None) -> object:
    if branching is None:
        return None
    bound = branching.point.lemma.bound
    return branching.method, bound, branching.listed_below, branching.failures
