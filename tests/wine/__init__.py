"""Runs the tests for Windows on Linux, in a Windows Python under Wine."""
