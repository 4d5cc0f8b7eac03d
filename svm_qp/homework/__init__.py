"""Exercises, worked steps and grading, in no particular output format."""
