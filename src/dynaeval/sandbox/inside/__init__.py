"""The program that runs inside a sandbox.

The `warden` starts the other processes and keeps the limits. The `tester` runs the tests. When the two are
apart, the `subject` runs the code under test, and the tester reaches it through `remote`.

These modules use only the standard library, and little of it: every import is paid for by every job.
"""
