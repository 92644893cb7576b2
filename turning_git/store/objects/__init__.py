"""Git's objects, packs and refs."""
