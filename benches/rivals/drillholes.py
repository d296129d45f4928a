"""Races on drillholes."""

from race import Job

JOBS: list[Job] = []
