"""`git journal lsp`: the journal beside the code, in any editor that speaks the protocol."""
