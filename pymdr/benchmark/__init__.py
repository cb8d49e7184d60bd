"""The benchmark of Bartenhagen et al. 2010: options, protocol and plain results."""
