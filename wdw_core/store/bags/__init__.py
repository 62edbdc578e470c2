"""What `wdw topics` and `wdw classify` keep under a workspace's `bags/`."""
