"""Rules as people write them: their sentences, and the globs that say where they apply."""
