"""A supervised child process, in which a crash, a hang or a flood of memory costs only the call that caused it."""
