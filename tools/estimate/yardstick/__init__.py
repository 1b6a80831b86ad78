"""Estimates, with no GPU, how fast a librocblas.so multiplies matrices on AMD chips. See docs/estimate.md."""


class ModelError(Exception):
    """The model cannot give an honest figure."""
