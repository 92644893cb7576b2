"""Reading a plan: from Markdown to tasks in an order that can be followed."""
