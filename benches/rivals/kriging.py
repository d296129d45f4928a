"""Races on kriging."""

from race import Job

JOBS: list[Job] = []
