"""The command `pymdr doctor`."""

from argparse import ArgumentParser, Namespace

from pymdr.r.install import diagnose


def add_arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(args: Namespace) -> int:
    status = 0
    for finding in diagnose():
        state = "ok" if not finding.fix else "absent" if finding.is_optional else "FAILED"
        print(f"{state:<7}{finding.subject}: {finding.detail}", flush=True)
        if finding.fix:
            print(f"{'':<7}Fix: {finding.fix}")
        status |= state == "FAILED"
    return status
