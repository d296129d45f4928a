"""Races on learners."""

from race import Job

JOBS: list[Job] = []
