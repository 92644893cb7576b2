"""Run a team of coding agents from one line, with git as the record and a gate as the judge."""
