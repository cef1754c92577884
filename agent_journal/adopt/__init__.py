"""From the prose that a team already has: `import` and `scan`."""
