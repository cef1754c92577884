"""`diff`: what a branch does to the journal and to the code that it cites."""
