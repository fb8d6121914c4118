"""The certificate checker. It needs only numpy, and trusts nothing in the file."""

from milp.check.verdict import Verdict, check

__all__ = ["Verdict", "check"]
