"""The parts of a quest file. Like `outline`, these modules count lines from 0."""
