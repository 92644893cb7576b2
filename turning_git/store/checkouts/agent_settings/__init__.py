"""The files of a checkout from which agent programs take commands to run."""
