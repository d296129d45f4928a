"""Races on variograms."""

from race import Job

JOBS: list[Job] = []
