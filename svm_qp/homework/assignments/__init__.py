"""From a TOML file and a class list to problems, and from an answer sheet to marks."""
