"""Runs the checks, and shows each finding as it comes."""

from dialtui.headless.console import show, show_json
from dialtui.headless.doctor import machine
from dialtui.headless.doctor.logout import logout
from dialtui.headless.doctor.trial import trial

CHECKS = (machine.versions, machine.devices, machine.disks, machine.terminal, logout, trial)


def doctor(as_json: bool) -> int:
    findings = []
    for check in CHECKS:
        for finding in check():
            findings.append(finding)
            if not as_json:
                show(f"{finding.verdict:<8} {finding.topic:<9} {finding.detail}")
    if as_json:
        show_json({"checks": [finding._asdict() for finding in findings]})
    return int(any(finding.verdict == "failed" for finding in findings))
