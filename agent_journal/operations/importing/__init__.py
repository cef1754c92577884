"""What is already written: `import` makes entries of decision records, and `scan` checks prose."""
