"""`hcmilp check`."""

from argparse import ArgumentParser, Namespace

from milp.api.checking import check_certificate
from milp.cli import shared
from milp.core.errors import VerificationError


def configure(parser: ArgumentParser) -> None:
    shared.add_input_arguments(parser)
    parser.add_argument("certificate", metavar="CERTIFICATE", help="a file that certify wrote")
    shared.add_sense_arguments(parser)
    shared.add_require_argument(parser)
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object and nothing else"
    )


def run(arguments: Namespace) -> int:
    verdict = check_certificate(shared.read_instance(arguments), arguments.certificate)
    if arguments.json:
        shared.print_fields(verdict.to_dict(), as_json=True)
    if not verdict.valid:
        raise VerificationError(f"the certificate is refused: {verdict.reason}")
    if not arguments.json:
        shared.print_fields({k: v for k, v in verdict.to_dict().items() if v is not None})
    return 0
