"""Reads unfold studies: `load("study.h5").table` and `load("study.h5").weights(trial_id)`."""

from .study import InputError, Study, load

__all__ = ["InputError", "Study", "load"]
