"""`verify`: check that a log is as it was written. Nothing here depends on today's wording."""
