"""Finding things on a run's page."""


def section(page, title):
    """The text under this heading of the details."""
    return page.locator(f"details:has(> summary:text-is('{title}')) pre")


def changed_lines(page, within):
    return page.locator(f"{within} pre :is(.good, .bad)")


def save(project, run="r"):
    """Returns the address of the file that `web --out` writes."""
    path = project.root / f"{run}.html"
    project.turning("web", run, "--out", path)
    return path.as_uri()


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.reload()
    page.wait_for_selector("main:not([hidden]) .badge")
    return page.evaluate("document.documentElement.scrollWidth") == 390
