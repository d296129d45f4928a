"""Races on spectra."""

from race import Job

JOBS: list[Job] = []
