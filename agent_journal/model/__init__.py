"""Records and the rules about them. Pure: no files, no git, and time is passed in."""
