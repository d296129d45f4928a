"""Races on tables."""

from race import Job

JOBS: list[Job] = []
