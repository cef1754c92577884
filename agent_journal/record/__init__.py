"""Writing: `record`, `observe`, `amend`, `reaffirm` and the other acts."""
