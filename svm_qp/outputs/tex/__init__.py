"""The TeX in `Math` and `Equation` blocks, for the formats that cannot read it themselves."""
