"""Sends decisions through several processes while breaking them, and judges by the provider's log.

python -m tests.fault_run --help
"""
