"""Races on rasters."""

from race import Job

JOBS: list[Job] = []
