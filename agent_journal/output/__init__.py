"""What several features print, in each format. All escaping is here."""
