"""Races on features."""

from race import Job

JOBS: list[Job] = []
