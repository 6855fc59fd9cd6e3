"""A supervised child process, in which a crash, a hang or a flood of memory costs one call. It knows no documents."""
