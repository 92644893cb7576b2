"""Text that comes from a forge, and text that goes to one."""
