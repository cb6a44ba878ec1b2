"""What a maintainer does to a project, a file each."""
