"""What the commands have in common: reading, solve options, live progress and reporting."""

from milp.cli.shared.inputs import (
    add_input_arguments,
    add_reading_arguments,
    read_instance,
    reading_keywords,
)
from milp.cli.shared.options import (
    add_require_argument,
    add_sense_arguments,
    add_solve_options,
    check_own_files,
    solve_keywords,
)
from milp.cli.shared.progress import live_progress
from milp.cli.shared.report import add_output_arguments, check_outputs, print_fields, report_result

__all__ = [
    "add_input_arguments",
    "add_output_arguments",
    "add_reading_arguments",
    "add_require_argument",
    "add_sense_arguments",
    "add_solve_options",
    "check_outputs",
    "check_own_files",
    "live_progress",
    "print_fields",
    "read_instance",
    "reading_keywords",
    "report_result",
    "solve_keywords",
]
