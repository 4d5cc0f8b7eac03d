"""The files of an assignment: handouts, keys, answer sheets, marks and feedback."""
