"""Runs AMD's prebuilt rocblas-test and rocblas-bench against this library. See docs/conformance.md."""
