"""Races on trees."""

from race import Job

JOBS: list[Job] = []
