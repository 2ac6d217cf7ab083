from browsing import browser, open_page  # noqa: F401
