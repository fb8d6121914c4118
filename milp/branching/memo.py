"""The memo: one record for all sets that induce the same graph, within a bounded memory.

When it is full, what was cheapest to find is forgotten. That can cost time but never a bound of a
set in hand, so the search goes on. A proof needs everything, so there the search ends.
"""

from hashlib import blake2b

from milp.branching.ordering import shape_order
from milp.branching.records import Part, Record, SetGraph, Split
from milp.branching.saving import SavedRecords
from milp.core.arrays import Ints
from milp.graphs.components import Components

MAX_STORED_BYTES = 2**31
RECORD_BYTES = 2048


class OutOfRoom(Exception):
    """The search would have to list or remember too much to go further."""


class Memo:
    def __init__(
        self, components: Components, with_proof: bool, saved: SavedRecords | None
    ) -> None:
        self.with_proof = with_proof
        self.sets_met = 0
        self._components = components
        self._records: dict[bytes, Record] = {}
        self._saved = saved
        self._changed: set[Record] = set()
        # A proof counts whole, read back or not, since it must fit in one certificate.
        self._stored = saved.proof_bytes() if saved and with_proof else 0

    def graph_of(self, vertices: Ints) -> SetGraph:
        weights = self._components.problem.vertex_weights
        return SetGraph(self._components.induced(vertices), weights[vertices])

    def parts(self, vertices: Ints, *sides: Ints) -> tuple[Part, ...]:
        """The part for each list of positions among the vertices."""
        (matrix, weights), parts = self.graph_of(vertices), []
        for side in sides:
            positions, induced = shape_order(matrix, weights, side)
            digest = blake2b(induced.data, digest_size=16)
            digest.update(weights[positions].data)
            key = digest.digest()
            if key not in self._records:
                self._add(Record(key, vertices[positions]))
            parts.append(Part(self._records[key], positions))
        return tuple(parts)

    def _add(self, record: Record) -> None:
        self._records[record.key] = record
        restored = self._saved.restore(record) if self._saved else None
        if restored is None or not self.with_proof:
            self._stored += RECORD_BYTES + (restored or 0)
        self.sets_met += 1

    def parts_of(self, record: Record, split: Split) -> tuple[Part, ...]:
        if not split.parts:
            split.parts = self.parts(record.vertices, *split.sides())
        return split.parts

    def note_change(self, record: Record, added_bytes: int = 0) -> None:
        """To be called when a record's bounds have moved, or it holds more."""
        self._stored += added_bytes
        if self._saved:
            self._changed.add(record)

    def save(self) -> None:
        """Hand what has changed to the checkpoint, if there is one."""
        if self._saved and self._changed:
            kept = (record for record in self._changed if record.key in self._records)
            self._saved.store(kept, self._stored)
            self._changed.clear()

    def make_room(self) -> None:
        if self._stored <= MAX_STORED_BYTES:
            return
        if self.with_proof:
            raise OutOfRoom
        # Sets that a descent is in keep everything, or that descent would start over for ever.
        spare = [record for record in self._records.values() if not record.schedule.visitors]
        spare.sort(key=lambda record: record.schedule.work, reverse=True)
        room, in_hand = MAX_STORED_BYTES // 4, self._sides_in_hand()
        for record in spare[room // RECORD_BYTES :]:
            if record not in in_hand:
                del self._records[record.key]
                if self._saved:
                    self._saved.remove(record)
        for record in spare:
            if branching := record.schedule.branching:
                room -= branching.nbytes
                if room < 0 or record.key not in self._records:
                    record.schedule.branching = None
                    self.note_change(record)
                # Letting go of the sides lets the forgotten ones be freed.
                for split in branching.splits:
                    split.floor, split.parts = split.bound, ()
        self._stored = MAX_STORED_BYTES // 2

    def _sides_in_hand(self) -> set[Record]:
        return {
            part.record
            for record in self._records.values()
            if record.schedule.visitors and record.schedule.branching
            for split in record.schedule.branching.splits
            for part in split.parts
        }
