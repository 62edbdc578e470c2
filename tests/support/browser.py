def press(tab, key, typed=None):
    """A key that leads to a new page, or to a field whose text does."""
    with tab.expect_navigation():
        tab.keyboard.press(key)
        if typed:
            tab.keyboard.type(f"{typed}\n")
